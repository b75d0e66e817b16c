package io.coraloperator.cli.terminal;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Wording that the commands share. */
public final class Words {
  private Words() {}

  /** As in "1 cluster" and "2 clusters". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** The first few, and how many more there are. */
  public static String some(List<String> names, int most) {
    return names.stream().limit(most).collect(joining(", "))
        + (names.size() > most ? " and " + (names.size() - most) + " more" : "");
  }
}
