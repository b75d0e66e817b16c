package io.coraloperator.cloud;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coraloperator.api.account.AccountSpec;
import io.coraloperator.api.account.CloudSection;
import io.coraloperator.api.account.CoralAccount;
import io.coraloperator.helm.Chart;
import io.coraloperator.plan.RunContext;
import io.coraloperator.plan.Waits;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Tokens for the chart registries that an account lists. */
@Singleton
public final class RegistryLogins {
  /** Well within the life of any token, and of the session that asked for it. */
  private static final Duration KEPT_FOR = Duration.ofMinutes(15);

  private record Key(String account, AccountSpec spec, CloudSection cloud, String host) {}

  private final Clouds clouds;
  private final Cache<Key, Chart.Login> tokens;

  RegistryLogins(Clouds clouds, InstantSource clock) {
    this.clouds = clouds;
    tokens =
        Caffeine.newBuilder()
            .expireAfterWrite(KEPT_FOR)
            .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
            .build();
  }

  /** Empty unless the account lists the chart, which is given as host/path/name. */
  public Optional<Chart.Login> find(CoralAccount account, String chart, RunContext context) {
    String host = StringUtils.substringBefore(chart, '/');
    return Stream.of(CloudSection.values())
        .filter(
            cloud ->
                cloud
                    .registriesIn(account.getSpec())
                    .filter(listed -> listed.lists(chart))
                    .isPresent())
        .findFirst()
        .flatMap(
            cloud -> {
              var key = new Key(account.getMetadata().getName(), account.getSpec(), cloud, host);
              // No lock is held over the call, so a silent registry holds up no other.
              Optional<Chart.Login> login =
                  Optional.ofNullable(tokens.getIfPresent(key))
                      .or(
                          () ->
                              Waits.mayHang(
                                  () -> clouds.of(cloud).registryLogin(account, host, context)));
              login.ifPresent(
                  token -> {
                    tokens.asMap().putIfAbsent(key, token);
                    context.redactor().hide(token.password());
                  });
              return login;
            });
  }
}
