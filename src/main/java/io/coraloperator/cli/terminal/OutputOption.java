package io.coraloperator.cli.terminal;

import java.util.Locale;
import picocli.CommandLine.Option;

/** The -o of a command that prints text or JSON. */
public final class OutputOption {
  enum Format {
    TEXT,
    JSON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text, the default, or json.")
  private Format format = Format.TEXT;

  public boolean json() {
    return format == Format.JSON;
  }
}
