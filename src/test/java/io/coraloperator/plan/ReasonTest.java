package io.coraloperator.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReasonTest {
  @Test
  void theManualHasEveryReasonAndSaysWhetherItNeedsAPerson() throws IOException {
    var documented =
        Files.readString(Path.of("docs/conditions.md"))
            .split("## Reasons", 2)[1]
            .lines()
            .filter(line -> line.startsWith("| `"))
            .map(line -> line.split(" \\| ", -1))
            .map(cells -> cells[0].replaceAll("[| `]", "") + " " + cells[1]);

    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Reason.values())
                .map(reason -> reason + (reason.needsPerson() ? " yes" : " no"))
                .toList());
  }
}
