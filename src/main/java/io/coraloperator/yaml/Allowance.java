package io.coraloperator.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ScalarEvent;

/** What a set of documents may expand to in total. Each is counted before it is built. */
public final class Allowance {
  private record Size(long nodes, long bytes) {}

  private record Open(@Nullable String anchor, Size before) {}

  private final int mostNodes;
  private final int mostMebibytes;
  private final String scope;
  final Reason reason;
  private long nodes;
  private long bytes;

  /** {@code scope} ends the phrase "the limit of so much", as "for one file" does. */
  public Allowance(int mostNodes, int mostMebibytes, String scope, Reason reason) {
    this.mostNodes = mostNodes;
    this.mostMebibytes = mostMebibytes;
    this.scope = scope;
    this.reason = reason;
  }

  /** Counts so many keys and values and so much text, and reserves the memory for them. */
  public void spend(long moreNodes, long moreBytes, String source) {
    count(new Size(moreNodes, moreBytes), source);
    MemoryBudget.reserve(
        moreNodes * MemoryBudget.PER_NODE + moreBytes * MemoryBudget.PER_BYTE, source, reason);
  }

  /** The same for a stream of YAML, in which an alias counts as all that it stands for. */
  void spend(Iterable<Event> yaml, String source) {
    var start = new Size(nodes, bytes);
    count(yaml, source);
    Size size = since(start);
    MemoryBudget.reserve(
        size.nodes() * MemoryBudget.PER_NODE + size.bytes() * MemoryBudget.PER_BYTE,
        source,
        reason);
  }

  /** Only counts, for a stream that is not built in this process. */
  void count(Iterable<Event> yaml, String source) {
    Map<String, Size> anchors = new HashMap<>();
    Deque<Open> open = new ArrayDeque<>();
    for (Event event : yaml) {
      switch (event) {
        case ScalarEvent scalar -> {
          var size = new Size(1, scalar.getValue().getBytes(UTF_8).length);
          count(size, source);
          name(anchors, scalar.getAnchor(), size);
        }
        case AliasEvent alias ->
            count(anchors.getOrDefault(alias.getAnchor(), new Size(1, 0)), source);
        case CollectionStartEvent collection -> {
          open.push(new Open(collection.getAnchor(), new Size(nodes, bytes)));
          count(new Size(1, 0), source);
          // An alias inside its own anchor has no end.
          name(anchors, collection.getAnchor(), new Size(mostNodes, 0));
        }
        case CollectionEndEvent _ -> {
          Open ended = open.pop();
          // An anchor that was given again inside stays with the later node.
          anchors.replace(ended.anchor(), new Size(mostNodes, 0), since(ended.before()));
        }
        default -> {}
      }
    }
  }

  private static void name(Map<String, Size> anchors, @Nullable String anchor, Size size) {
    if (anchor != null) {
      anchors.put(anchor, size);
    }
  }

  private Size since(Size before) {
    return new Size(nodes - before.nodes(), bytes - before.bytes());
  }

  private void count(Size more, String source) {
    nodes += more.nodes();
    bytes += more.bytes();
    if (nodes > mostNodes || bytes > (long) mostMebibytes << 20) {
      throw new Problem(
          reason,
          "%s passes the limit of %s %s, with each alias counted in full. Make it smaller."
              .formatted(
                  source,
                  nodes > mostNodes
                      ? String.format(Locale.ROOT, "%,d keys and values", mostNodes)
                      : mostMebibytes + " MiB of text",
                  scope));
    }
  }
}
