package io.coraloperator.helm.values;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.InlineValues;
import io.coraloperator.api.ValuesSource;
import io.coraloperator.helm.Helm;
import io.coraloperator.plan.GatedValues;
import io.coraloperator.plan.Lazy;
import io.coraloperator.plan.MemoryBudget;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Read;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.RunContext;
import io.coraloperator.support.Text;
import io.coraloperator.yaml.Allowance;
import io.coraloperator.yaml.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The user's values: the files of valuesFrom in order, then those in the manifest. Helm reads the
 * files.
 */
public final class ValueSources implements GatedValues {
  private record File(String text, boolean secret, String name, String where) {}

  private final Helm helm;
  private final Redactor redactor;
  private final @Nullable InlineValues inline;
  private final Lazy<List<File>> files;

  /** One for each file, and then one for the values in the manifest. */
  private final Lazy<List<Values>> layers = new Lazy<>(this::parse);

  private final Lazy<Values> values = new Lazy<>(this::join);

  public ValueSources(
      List<ValuesSource> sources,
      @Nullable InlineValues inline,
      String namespace,
      Helm helm,
      RunContext context) {
    this.helm = helm;
    this.inline = inline;
    this.redactor = context.redactor();
    this.files =
        new Lazy<>(() -> sources.stream().map(source -> file(source, namespace, context)).toList());
  }

  /** A free-form field of a spec, within the same limits as values. */
  public static ObjectNode inline(InlineValues inline, String field) {
    return build(inline, field, allowance());
  }

  /** May start a helm process for each file whose text has not been read lately. */
  public Values read() {
    return values.get();
  }

  @Override
  public void fetch() {
    files.get();
  }

  @Override
  public Map<String, String> byName(UnaryOperator<String> saltOfSecret) {
    Values all = read();
    return all.leaves().stream()
        .collect(
            Collectors.toMap(
                path -> "values." + Values.name(path),
                path -> salt(path, saltOfSecret) + all.at(path),
                String::concat));
  }

  private String salt(List<String> path, UnaryOperator<String> saltOfSecret) {
    return IntStream.range(0, files.get().size())
        .filter(
            index ->
                files.get().get(index).secret()
                    && !layers.get().get(index).at(path).isMissingNode())
        .mapToObj(index -> saltOfSecret.apply(files.get().get(index).name()))
        .collect(joining());
  }

  /** Changes with any edit, a comment's too. It needs no process. */
  public String fingerprint() {
    return Text.fingerprint(
        files.get().stream().map(file -> file.secret() + Text.fingerprint(file.text(), 64)).toList()
            + (inline == null ? "" : inline.json()),
        20);
  }

  /** Hides what the Secrets hold without running helm, for a reconcile that does not read them. */
  void hideSecrets() {
    files.get().stream()
        .filter(File::secret)
        .forEach(
            file -> {
              switch (Read.of(
                  () -> Yaml.documents(file.text(), file.where(), Reason.INVALID_VALUES))) {
                case Read.Found(List<JsonNode> documents) ->
                    documents.forEach(tree -> Values.hide(tree, redactor));
                case Read.Failed<List<JsonNode>> _, Read.Absent<List<JsonNode>> _ -> values.get();
              }
            });
  }

  boolean hasFiles() {
    return !files.get().isEmpty();
  }

  private static File file(ValuesSource source, String namespace, RunContext context) {
    boolean secret = source.kind() == ValuesSource.Kind.SECRET;
    String text =
        secret
            ? context.secret(namespace, source.name()).document(source.key())
            : context.configMapValue(namespace, source.name(), source.key());
    String where =
        "The key %s of %s %s/%s"
            .formatted(source.key(), secret ? "Secret" : "ConfigMap", namespace, source.name());
    MemoryBudget.reserve((long) text.length() * 2, where, Reason.INVALID_VALUES);
    return new File(text, secret, source.name(), where);
  }

  private List<Values> parse() {
    Allowance expanded = allowance();
    files.get().forEach(file -> Yaml.limitAliases(file.text(), file.where(), expanded));
    Allowance allowance = allowance();
    List<Values> parsed = new ArrayList<>();
    for (File file : files.get()) {

      ObjectNode tree = build(helm.readValues(file.text(), file.where()), file.where(), allowance);
      parsed.add(
          (file.secret() ? Values.secret(tree, redactor) : Values.of(tree)).from(file.text()));
    }
    if (inline != null) {
      parsed.add(Values.of(build(inline, "The field values", allowance)));
    }
    return parsed;
  }

  private Values join() {
    Values all = Values.join(layers.get());
    Values.requireNameable(
        all.tree(), Values.MOST_NAME_MEBIBYTES, "The set of values", Reason.INVALID_VALUES);
    // Comparing and writing them takes about as much again as reading did.
    MemoryBudget.reserve(
        all.paths().size() * (long) MemoryBudget.PER_NODE + 2 * Values.nameLength(all.tree(), 0),
        "The set of values",
        Reason.INVALID_VALUES);
    return all;
  }

  private static ObjectNode build(InlineValues measured, String where, Allowance allowance) {
    if (measured.levels() > Yaml.MOST_LEVELS) {
      throw new Problem(
          Reason.INVALID_VALUES,
          "%s passes the limit of %d levels. Nest it less deeply."
              .formatted(where, Yaml.MOST_LEVELS));
    }
    allowance.spend(measured.nodes(), measured.json().length(), where);
    ObjectNode tree = measured.parse();
    Values.requireNameable(tree, Values.MOST_NAME_MEBIBYTES, where, Reason.INVALID_VALUES);
    return tree;
  }

  /** Far above real use: Helm's record holds the values, and must fit 1 MiB when packed. */
  private static Allowance allowance() {
    return new Allowance(
        200_000, 4, "for all of a resource's values together", Reason.INVALID_VALUES);
  }
}
