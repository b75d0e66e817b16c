package io.coraloperator.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.yaml.Yaml;
import java.io.InputStream;
import java.io.PrintWriter;

/**
 * A command's standard streams.
 *
 * @param interactive whether a person watches standard error, and so gets progress
 */
public record Terminal(
    InputStream in, PrintWriter out, PrintWriter err, boolean coloured, boolean interactive) {
  private static final String CLEAR_LINE = "\r\033[K";

  /** The colours of text. */
  public enum Colour {
    PLAIN(0),
    BOLD(1),
    RED(31),
    GREEN(32),
    YELLOW(33);
    private final int code;

    Colour(int code) {
      this.code = code;
    }
  }

  /** The launcher says which streams are terminals, since Java cannot tell them apart. */
  public static Terminal ofProcess() {
    boolean capable = !"dumb".equals(System.getenv("TERM"));
    return new Terminal(
        System.in,
        new PrintWriter(System.out, true, UTF_8),
        new PrintWriter(System.err, true, UTF_8),
        capable
            && Boolean.getBoolean("coral.terminal.out")
            && System.getenv().getOrDefault("NO_COLOR", "").isEmpty(),
        capable && Boolean.getBoolean("coral.terminal.err"));
  }

  /** On one line, and with nothing that a terminal would act on. */
  public static String printable(String text) {
    return text.replace("\n", "\\n").replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }

  public void print(String line) {
    print(Colour.PLAIN, line);
  }

  public void print(Colour colour, String line) {
    out.println(
        coloured && colour != Colour.PLAIN
            ? "\033[%dm%s\033[0m".formatted(colour.code, printable(line))
            : printable(line));
  }

  public void printJson(Object value) {
    out.println(Yaml.JSON.valueToTree(value).toPrettyString());
  }

  public void error(String message) {
    endProgress();
    message.lines().map(Terminal::printable).forEach(err::println);
  }

  /** Takes the place of the last such line. */
  public void progress(String line) {
    if (interactive) {
      err.print(CLEAR_LINE + printable(line));
      err.flush();
    }
  }

  public void endProgress() {
    progress("");
  }
}
