package io.coraloperator.yaml;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class YamlTest {
  private static JsonNode parse(String text) {
    return Yaml.parse(text, "The input", Reason.INVALID_VALUES);
  }

  @Property(seed = "4", tries = 300)
  void anyTextIsReadBackAsItWasWritten(@ForAll String key, @ForAll String text) {
    var tree = Yaml.JSON.createObjectNode().put(key, text).put("other", 1.5);

    assertThat(parse(Yaml.write(tree))).isEqualTo(tree);
  }

  @Test
  void aDocumentThatExpandsWithoutEndIsRefused() {
    var bomb =
        "a0: &a0 [x, x]\n"
            + IntStream.range(1, 60)
                .mapToObj(n -> "a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(n, n - 1))
                .collect(joining());

    assertThatThrownBy(() -> parse(bomb)).isInstanceOf(Problem.class).hasMessageContaining("limit");
    assertThatThrownBy(() -> parse("&self {a: *self}"))
        .isInstanceOf(Problem.class)
        .hasMessageContaining("limit");
  }

  @Test
  void textCountsOnceForEachAliasAndAllFilesShareAnAllowance() {
    var repeated = "a: &a " + "x".repeat(300_000) + "\nb: [" + "*a,".repeat(900) + "]";
    assertThatThrownBy(() -> parse(repeated)).hasMessageContaining("limit of 32 MiB of text");

    var allowance = new Allowance(20, 1, "in all", Reason.INVALID_VALUES);
    var elevenNodes = "a: &a [1, 2, 3]\nb: *a";
    Yaml.limitAliases(elevenNodes, "The first", allowance);
    assertThatThrownBy(() -> Yaml.limitAliases(elevenNodes, "The second", allowance))
        .hasMessageStartingWith("The second passes the limit of 20 keys and values in all");
  }

  @Test
  void anErrorGivesThePlaceAndNotTheText() {
    assertThatThrownBy(() -> parse("a: 1\nb: hunter2: x"))
        .hasMessageContaining("line 2")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> parse("a: !!int hunter2"))
        .isInstanceOf(Problem.class)
        .hasMessageNotContaining("hunter2");
  }
}
