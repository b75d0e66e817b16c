package io.coraloperator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.coraloperator.api.FieldChange;
import java.util.Base64;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Knows the secret values that a reconcile has read, and takes them out of whatever people will
 * see.
 */
public final class Redactor {
  /** Shorter texts are in too many innocent words. */
  private static final int SHORTEST = 4;

  private final Set<String> secrets = ConcurrentHashMap.newKeySet();

  public void hide(String secret) {
    MemoryBudget.reserve(
        secret.lines().count() * MemoryBudget.PER_NODE
            + (long) secret.length() * MemoryBudget.PER_BYTE,
        "The text of a Secret",
        Reason.INVALID_SECRET);
    // Errors quote a value as it is, escaped, encoded by a template, or a line at a time.
    Stream.concat(Stream.of(secret), secret.lines().map(String::strip))
        .filter(text -> text.length() >= SHORTEST)
        .forEach(
            text -> {
              secrets.add(text);
              secrets.add(new String(JsonStringEncoder.getInstance().quoteAsString(text)));
              secrets.add(Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
            });
  }

  public String clean(String text) {
    String result = text;
    for (String secret :
        secrets.stream()
            .filter(text::contains)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList()) {
      result = result.replace(secret, FieldChange.HIDDEN);
    }
    return result;
  }
}
