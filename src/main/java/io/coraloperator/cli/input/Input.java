package io.coraloperator.cli.input;

import io.coraloperator.schema.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The manifests that could be read, and what could not. */
public record Input(List<Document> documents, List<Mistake> mistakes) {
  static Input join(List<Input> parts) {
    return new Input(
        parts.stream().flatMap(part -> part.documents.stream()).toList(),
        parts.stream().flatMap(part -> part.mistakes.stream()).toList());
  }

  static Input unreadable(String file, String message) {
    return new Input(List.of(), List.of(Mistake.inFile(file, message)));
  }

  public Input only(Predicate<Document> wanted) {
    return new Input(documents.stream().filter(wanted).toList(), mistakes);
  }

  /** Of two manifests of one object, the first. */
  public Map<Document.Key, Document> byKey(String defaultNamespace) {
    return documents.stream()
        .collect(
            Collectors.toMap(
                document -> document.key(defaultNamespace),
                document -> document,
                (first, _) -> first,
                LinkedHashMap::new));
  }

  /**
   * With the mistakes that show only in the whole: an object that is declared twice, or in another
   * namespace than -n.
   */
  public List<Mistake> mistakesIn(String defaultNamespace, boolean onlyThere) {
    List<Mistake> all = new ArrayList<>(mistakes);
    Map<Document.Key, Document> seen = new HashMap<>();
    for (Document document : documents) {
      Document.Key key = document.key(defaultNamespace);
      Document first = seen.putIfAbsent(key, document);
      if (first != null && !key.name().isEmpty()) {
        all.add(
            Mistake.in(
                document,
                defaultNamespace,
                new Violation(
                    "metadata.name",
                    "is also declared in "
                        + first.file()
                        + "; keep one, or use -k for a Kustomize tree")));
      }
      if (onlyThere
          && document.isCoral()
          && !key.namespace().isEmpty()
          && !key.namespace().equals(defaultNamespace)) {
        all.add(
            Mistake.in(
                document,
                defaultNamespace,
                new Violation(
                    "metadata.namespace", "is not " + defaultNamespace + ", which -n names")));
      }
    }
    return all;
  }
}
