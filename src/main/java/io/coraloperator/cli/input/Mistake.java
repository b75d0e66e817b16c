package io.coraloperator.cli.input;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.coraloperator.schema.Violation;
import java.util.stream.Stream;

/** What is wrong in the input, and where. The resource and the field are empty for a whole file. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Mistake(String file, String resource, String field, String message) {
  public static Mistake in(Document document, String defaultNamespace, Violation violation) {
    return new Mistake(
        document.file(),
        document.key(defaultNamespace).toString(),
        violation.field(),
        violation.message());
  }

  static Mistake inFile(String file, String message) {
    return new Mistake(file, "", "", message);
  }

  @Override
  public String toString() {
    return Stream.of(file, resource, field, message)
        .filter(part -> !part.isEmpty())
        .collect(joining(": "));
  }
}
