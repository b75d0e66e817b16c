package io.coraloperator.cli.discover;

import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.StoredSecret;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the operator's steps may read when there is no management cluster. */
final class LocalContext implements RunContext, AutoCloseable {
  private final Redactor redactor = new Redactor();
  private final List<Runnable> closers = new CopyOnWriteArrayList<>();

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Redactor redactor() {
    return redactor;
  }

  @Override
  public Optional<StoredSecret> findSecret(String namespace, String name) {
    return Optional.empty();
  }

  @Override
  public String configMapValue(String namespace, String name, String key) {
    throw new Problem(
        Reason.CONFIG_MAP_NOT_FOUND,
        "There is no management cluster to read ConfigMap %s/%s from.".formatted(namespace, name));
  }

  @Override
  public void onClose(Runnable closer) {
    closers.add(closer);
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
