package io.coraloperator.support;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.Stream;

/** Orders versions by their numbers. */
public final class Versions {
  private Versions() {}

  /** Compares as many numbers as both have, so that 1.34 stands for any 1.34.x. */
  public static int compare(String version, String other) {
    BigInteger[] a = numbers(version);
    BigInteger[] b = numbers(other);
    int shared = Math.min(a.length, b.length);
    return Arrays.compare(a, 0, shared, b, 0, shared);
  }

  private static BigInteger[] numbers(String version) {
    return Stream.of(version.split("[^0-9]+", -1))
        .filter(part -> !part.isEmpty())
        .map(BigInteger::new)
        .toArray(BigInteger[]::new);
  }
}
