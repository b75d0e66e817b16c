package io.coraloperator.cloud.aws.iam;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.api.FieldChange;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An IAM policy, compared by what it grants: IAM hands documents back in another shape. */
public record PolicyDocument(List<Statement> statements) {
  public static final PolicyDocument EMPTY = new PolicyDocument(List.of());
  private static final ObjectMapper JSON = new ObjectMapper();

  public static PolicyDocument of(Statement... statements) {
    return new PolicyDocument(List.of(statements));
  }

  public static PolicyDocument parse(String json) {
    try {
      return new PolicyDocument(
          Statement.oneOrMany(JSON.readTree(json).path("Statement"))
              .map(statement -> new Statement((ObjectNode) statement))
              .toList());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** IAM's answers are percent-encoded, so a plus sign in one is a plus sign. */
  static PolicyDocument decode(String encoded) {
    return parse(URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
  }

  public List<Grant> grants() {
    return statements.stream().flatMap(Statement::grants).distinct().toList();
  }

  /** What this grants and the other does not. */
  public List<Grant> beyond(PolicyDocument other) {
    Set<Grant> theirs = Set.copyOf(other.grants());
    return grants().stream().filter(grant -> !theirs.contains(grant)).toList();
  }

  public boolean covers(PolicyDocument other) {
    return other.beyond(this).isEmpty();
  }

  public boolean meansTheSameAs(PolicyDocument other) {
    return Set.copyOf(grants()).equals(Set.copyOf(other.grants()));
  }

  /** This, and those statements of the other that grant something more. */
  public PolicyDocument plus(PolicyDocument other) {
    // IAM refuses a document in which two statements have one Sid.
    Set<String> sids = statements.stream().map(Statement::sid).collect(Collectors.toSet());
    Set<Grant> granted = Set.copyOf(grants());
    Stream<Statement> added =
        other.statements.stream()
            .filter(statement -> !statement.grants().allMatch(granted::contains))
            .map(statement -> sids.contains(statement.sid()) ? statement.unnamed() : statement);
    return new PolicyDocument(Stream.concat(statements.stream(), added).toList());
  }

  public PolicyDocument without(Predicate<Grant> unwanted) {
    return new PolicyDocument(
        statements.stream().flatMap(statement -> statement.without(unwanted).stream()).toList());
  }

  public boolean isEmpty() {
    return statements.isEmpty();
  }

  /** The grants that go and come, for a plan or an event. Empty if both mean the same. */
  List<FieldChange> changesFrom(PolicyDocument before, String path) {
    return Stream.concat(
            before.beyond(this).stream().map(grant -> FieldChange.of(path, grant, null)),
            beyond(before).stream().map(grant -> FieldChange.set(path, grant)))
        .toList();
  }

  public String toJson() {
    ObjectNode document = JSON.createObjectNode().put("Version", "2012-10-17");
    document.putArray("Statement").addAll(statements.stream().map(Statement::json).toList());
    return document.toString();
  }
}
