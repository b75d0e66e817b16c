package io.coraloperator.support;

import java.util.regex.Pattern;

/** The dialects of patterns in which {@code *} stands for any text. */
public enum Glob {
  CASE_SENSITIVE,
  IGNORING_CASE,

  /** Ignores case, and {@code ?} stands for one character. Elsewhere it stands for itself. */
  IAM_ACTION;

  public boolean matches(String pattern, String text) {
    // A role has many actions, and few of them have a wildcard worth compiling.
    if (this == IAM_ACTION && !pattern.contains("*") && !pattern.contains("?")) {
      return pattern.equalsIgnoreCase(text);
    }
    String regex = Pattern.quote(pattern).replace("*", "\\E.*\\Q");
    return Pattern.compile(
            this == IAM_ACTION ? regex.replace("?", "\\E.\\Q") : regex,
            this == CASE_SENSITIVE ? 0 : Pattern.CASE_INSENSITIVE)
        .matcher(text)
        .matches();
  }
}
