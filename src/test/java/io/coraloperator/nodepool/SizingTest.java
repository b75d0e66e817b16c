package io.coraloperator.nodepool;

import static org.assertj.core.api.Assertions.assertThat;

import io.coraloperator.api.nodepool.NodePoolSpec;
import io.coraloperator.api.nodepool.NodePoolSpec.Bounds;
import io.coraloperator.api.nodepool.NodePoolStatus.Holder;
import io.coraloperator.cloud.pool.CloudPool.Limits;
import io.coraloperator.cloud.pool.DeclaredSizes;
import io.coraloperator.cloud.pool.MinimumTags;
import io.coraloperator.cloud.pool.PoolState;
import io.coraloperator.cloud.pool.Scale;
import io.coraloperator.yaml.Yaml;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, 4 is a fixed size, 4-9 are bounds, and "6 in 4-9" is a size with its bounds. */
class SizingTest {
  private static final MinimumTags CORAL = MinimumTags.separatedBy('/');

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # case | limits | declared | last applied | live | lowered from | Coral | wanted | holder
          drift is repaired             | WHILE_AUTOSCALED | 4    | size=4              | 6        |   | false | 4         |
          Coral keeps a fixed size      | WHILE_AUTOSCALED | 4    | size=4              | 2        |   | true  | 2         | CORAL
          an edit overrides Coral       | WHILE_AUTOSCALED | 5    | size=4              | 2        |   | true  | 5         |
          so does one taken back        | WHILE_AUTOSCALED | 4    | size=changing       | 5        |   | true  | 4         |
          adoption is no edit           | NEVER            | 4    |                     | 2        |   | true  | 2         | CORAL
          bounds pin a fixed size       | ALWAYS           | 5    | size=4              | 4 in 4-4 |   | false | 5 in 5-5  |
          Coral moves pinned bounds     | ALWAYS           | 4    | size=4              | 2 in 1-4 | 4 | false | 2 in 1-4  | CORAL
          the autoscaler keeps its size | ALWAYS           | 4-9  | minimum=4 maximum=9 | 7 in 4-9 |   | false | 7 in 4-9  | AUTOSCALER
          new bounds move the size      | ALWAYS           | 4-6  | minimum=4 maximum=9 | 7 in 4-9 |   | false | 6 in 4-6  |
          bounds are repaired           | ALWAYS           | 4-9  | minimum=4 maximum=9 | 2 in 1-9 |   | true  | 4 in 4-9  |
          a lowered minimum stays       | ALWAYS           | 4-12 | minimum=4 maximum=9 | 2 in 1-9 | 4 | false | 2 in 1-12 | CORAL
          a new minimum ends it         | ALWAYS           | 3-9  | minimum=4 maximum=9 | 2 in 1-9 | 4 | true  | 3 in 3-9  |
          adoption keeps it             | ALWAYS           | 4-9  |                     | 2 in 1-9 | 4 | true  | 2 in 1-9  | CORAL
          unless of another minimum     | ALWAYS           | 3-9  |                     | 2 in 1-9 | 4 | true  | 3 in 3-9  |
          Coral keeps scaling off       | WHILE_AUTOSCALED | 4-9  | minimum=4 maximum=9 | 2        |   | true  | 2         | CORAL
          an edited bound still applies | WHILE_AUTOSCALED | 3-9  | minimum=4 maximum=9 | 2        |   | true  | 3         | CORAL
          nobody else keeps it off      | WHILE_AUTOSCALED | 4-9  | minimum=4 maximum=9 | 2        |   | false | 4 in 4-9  |
          bounds that no cloud keeps    | NEVER            | 4-9  | minimum=4 maximum=9 | 12       |   | false | 9         |
          """)
  void anExistingPool(
      String name,
      Limits limits,
      String declared,
      String lastApplied,
      String live,
      Integer loweredFrom,
      boolean coral,
      String wanted,
      Holder holder) {
    var state = state(live, lastApplied, loweredFrom);
    var sizing = new Sizing(spec(declared, false), limits, Optional.of(CORAL), state, coral);
    assertThat(sizing.wanted()).isEqualTo(scale(wanted));
    assertThat(sizing.holder()).isEqualTo(Optional.ofNullable(holder));
  }

  @ParameterizedTest
  @CsvSource({"4-12, false", "3-9, false", "6-9, false", "1-9, true", "0-9, true"})
  void coralsTagsStayUnderAnyHigherMinimum(String declared, boolean ends) {
    var state = state("2 in 1-9", "minimum=4 maximum=9", 4);
    var sizing = new Sizing(spec(declared, false), Limits.ALWAYS, Optional.of(CORAL), state, true);
    assertThat(sizing.endsLowering()).isEqualTo(ends);
  }

  @ParameterizedTest
  @CsvSource({"4, 6, OTHERS", "5, 5,"})
  void ignoredDriftStaysUntilTheSizeIsEdited(String declared, String wanted, Holder holder) {
    var state = state("6", "size=4", null);
    var sizing = new Sizing(spec(declared, true), Limits.NEVER, Optional.empty(), state, false);
    assertThat(sizing.wanted()).isEqualTo(scale(wanted));
    assertThat(sizing.holder()).isEqualTo(Optional.ofNullable(holder));
  }

  @ParameterizedTest
  @CsvSource({
    "ALWAYS, 4, 4 in 4-4",
    "ALWAYS, 0, 0 in 0-1",
    "ALWAYS, 2-9, 2 in 2-9",
    "WHILE_AUTOSCALED, 4, 4",
    "WHILE_AUTOSCALED, 2-9, 2 in 2-9",
    "NEVER, 2-9, 2"
  })
  void aNewPool(Limits limits, String declared, String wanted) {
    assertThat(Sizing.starting(spec(declared, false), limits)).isEqualTo(scale(wanted));
  }

  private static NodePoolSpec spec(String sizes, boolean ignoreSizeDrift) {
    var spec = Yaml.JSON.createObjectNode().put("ignoreSizeDrift", ignoreSizeDrift);
    spec.put("name", "blue").put("adopt", false).put("suspend", false);
    if (sizes.contains("-")) {
      spec.set("autoscaling", Yaml.JSON.valueToTree(bounds(sizes)));
    } else {
      spec.put("size", Integer.parseInt(sizes));
    }
    return Yaml.JSON.convertValue(spec, NodePoolSpec.class);
  }

  private static PoolState state(String live, String lastApplied, Integer loweredFrom) {
    var scale = scale(live);
    var tags = new HashMap<String, String>();
    if (lastApplied != null) {
      tags.put(DeclaredSizes.TAG, lastApplied);
    }
    if (loweredFrom != null) {
      tags.put(CORAL.original(), loweredFrom.toString());
      tags.put(CORAL.lowered(), String.valueOf(scale.minimum()));
    }
    return new PoolState(scale, Map.of(), Set.of(), null, tags);
  }

  private static Scale scale(String text) {
    var parts = text.split(" in ", -1);
    return new Scale(
        Integer.parseInt(parts[0]),
        parts.length == 1 ? Optional.empty() : Optional.of(bounds(parts[1])));
  }

  private static Bounds bounds(String text) {
    var ends = text.split("-", -1);
    return new Bounds(Integer.parseInt(ends[0]), Integer.parseInt(ends[1]));
  }
}
