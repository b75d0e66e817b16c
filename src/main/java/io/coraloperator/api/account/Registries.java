package io.coraloperator.api.account;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The registries whose charts are pulled with a token from one cloud's sign-in. */
public interface Registries {
  @Nullable List<String> registries();

  /** {@code chart} is host/path/name. The token goes to the host, so no entry is a pattern. */
  default boolean lists(String chart) {
    return !chart.matches(".*(/[.]{1,2}(/|$)|%).*")
        && requireNonNullElse(registries(), List.<String>of()).stream()
            .anyMatch(
                entry ->
                    (chart + "/")
                        .startsWith(
                            entry.strip().toLowerCase(Locale.ROOT).replaceAll("^oci://|/+$", "")
                                + "/"));
  }
}
