package io.coraloperator.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.cli.terminal.Terminal;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.process.Child;
import io.coraloperator.sandbox.process.Workspace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** One run of kubectl coral, and what it printed. */
public record Run(int status, String out, String err) {
  /** In this process. */
  public static Run of(String input, String... arguments) {
    return of(input.getBytes(UTF_8), false, arguments);
  }

  public static Run of(byte[] input, boolean atTerminal, String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        KubectlCoral.run(
            new Terminal(
                new ByteArrayInputStream(input),
                new PrintWriter(out, true),
                new PrintWriter(err, true),
                atTerminal,
                atTerminal),
            arguments);
    return new Run(status, out.toString(), err.toString());
  }

  /** As a process, with no variables but these and a home of its own. */
  public static Run process(
      Workspace workspace,
      List<String> program,
      Map<String, String> variables,
      String... arguments) {
    var out = workspace.path("cli-" + UUID.randomUUID() + ".out");
    var err = Path.of(out + ".err");
    var builder =
        new ProcessBuilder(Stream.concat(program.stream(), Stream.of(arguments)).toList())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                workspace.folder("home").toString(),
                "CORAL_CA_FILE",
                workspace.caFile().toString(),
                "AWS_EC2_METADATA_DISABLED",
                "true"));
    builder.environment().putAll(variables);
    try {
      var process = builder.start();
      process.getOutputStream().close();
      return new Run(process.onExit().join().exitValue(), Child.read(out), Child.read(err));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The program from the compiled classes, for a test that needs no packaged jar. */
  public static List<String> fromClasses(Workspace workspace) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-Duser.home=" + workspace.folder("home"),
        "-cp",
        System.getProperty("java.class.path"),
        KubectlCoral.class.getName());
  }

  public static List<String> packaged() {
    return List.of(Path.of("target/bin/kubectl-coral").toAbsolutePath().toString());
  }

  public JsonNode json() {
    return Json.parse(out);
  }
}
