package io.coraloperator.schema;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelException;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.NullValue;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** One of a CRD's rules, in CEL with the functions that Kubernetes adds and the CRDs use. */
final class CelRule {
  private static final String OLD_SELF = "oldSelf";
  private static final Map<String, CelRule> COMPILED = new ConcurrentHashMap<>();

  /** A URL is kept as its text. */
  private static final Cel CEL =
      CelFactory.plannerCelBuilder()
          .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
          .addCompilerLibraries(CelExtensions.strings())
          .addRuntimeLibraries(CelExtensions.strings())
          .addVar("self", SimpleType.DYN)
          .addVar(OLD_SELF, SimpleType.DYN)
          .addFunctionDeclarations(
              CelFunctionDecl.newFunctionDeclaration(
                  "isURL",
                  CelOverloadDecl.newGlobalOverload("isURL", SimpleType.BOOL, SimpleType.STRING)),
              CelFunctionDecl.newFunctionDeclaration(
                  "url",
                  CelOverloadDecl.newGlobalOverload("url", SimpleType.STRING, SimpleType.STRING)),
              CelFunctionDecl.newFunctionDeclaration(
                  "getPort",
                  CelOverloadDecl.newMemberOverload(
                      "getPort", SimpleType.STRING, SimpleType.STRING)))
          .addFunctionBindings(
              CelFunctionBinding.from("isURL", String.class, CelRule::isUrl),
              CelFunctionBinding.from("url", String.class, text -> text),
              CelFunctionBinding.from("getPort", String.class, CelRule::port))
          .build();

  private final CelRuntime.Program program;

  private CelRule(String rule) {
    try {
      program = CEL.createProgram(CEL.compile(rule).getAst());
    } catch (CelException e) {
      throw new IllegalStateException(
          "A CRD's rule needs a function that is not declared here: " + rule, e);
    }
  }

  static CelRule of(String rule) {
    return COMPILED.computeIfAbsent(rule, CelRule::new);
  }

  static boolean isAboutChange(String rule) {
    return rule.contains(OLD_SELF);
  }

  /** Empty if it cannot be worked out for this value. */
  Optional<Boolean> holds(JsonNode self, JsonNode oldSelf) {
    try {
      return Optional.of(
          program.eval(Map.of("self", value(self), OLD_SELF, value(oldSelf))).equals(true));
    } catch (CelException e) {
      return Optional.empty();
    }
  }

  private static Object value(JsonNode node) {
    return switch (node.getNodeType()) {
      case OBJECT ->
          node.propertyStream()
              .collect(Collectors.toMap(Map.Entry::getKey, field -> value(field.getValue())));
      case ARRAY -> node.valueStream().map(CelRule::value).toList();
      case NUMBER ->
          node.canConvertToExactIntegral() ? (Object) node.asLong() : (Object) node.asDouble();
      case BOOLEAN -> node.asBoolean();
      case NULL, MISSING -> NullValue.NULL_VALUE;
      default -> node.asText();
    };
  }

  private static boolean isUrl(String text) {
    try {
      return new URI(text).isAbsolute() || text.startsWith("/");
    } catch (URISyntaxException e) {
      return false;
    }
  }

  private static String port(String url) {
    String authority = requireNonNullElse(URI.create(url).getRawAuthority(), "");
    return authority.matches(".*:[0-9]+") ? StringUtils.substringAfterLast(authority, ':') : "";
  }
}
