package io.coraloperator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coraloperator.kube.Kubeconfig;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Secrets as people save them. */
class StoredSecretTest {
  private static final String TWO_CONTEXTS =
      """
      clusters:
      - {name: dev, cluster: {server: 'https://dev.example'}}
      - {name: prod, cluster: {server: 'https://Prod.example:443/'}}
      contexts:
      - {name: dev, context: {cluster: dev, user: helper}}
      - {name: prod, context: {cluster: prod, user: admin}}
      users:
      - {name: helper, user: {exec: {command: login}}}
      - {name: admin, user: {token: "abc\\n"}}
      """;

  private static StoredSecret holding(byte[] value) {
    return new StoredSecret(
        "fleet/saved", Map.of("value", Base64.getEncoder().encodeToString(value)), new Redactor());
  }

  private static Kubeconfig kubeconfig(String text) {
    return Kubeconfig.from(holding(text.getBytes(UTF_8)), null, new Redactor());
  }

  @Test
  void aKeyLosesItsByteOrderMarkAndLineEndAndNothingElse() {
    assertThat(holding("\uFEFFcafé \uFFFD\r\n".getBytes(UTF_8)).require("value"))
        .isEqualTo("café \uFFFD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x-UTF-16LE-BOM", "windows-1252"})
  void anotherEncodingIsRefusedAndNotMisread(String encoding) {
    var secret = holding("name: Zürich".getBytes(Charset.forName(encoding)));

    assertThatThrownBy(() -> secret.document("value"))
        .isInstanceOf(Problem.class)
        .hasMessageContaining("value of Secret fleet/saved is not text in UTF-8");
    assertThatThrownBy(() -> secret.require("value")).hasMessageContaining("UTF-8");
  }

  @Test
  void ofSeveralContextsTheCurrentOneAloneIsRead() {
    var access = ((Kubeconfig.Inline) kubeconfig(TWO_CONTEXTS + "current-context: prod")).access();

    assertThat(access.endpoint()).isEqualTo("https://prod.example");
    assertThat(access.token()).isEqualTo("abc");
  }

  @Test
  void severalContextsWithNoCurrentOneAreNotGuessedAt() {
    assertThatThrownBy(() -> kubeconfig(TWO_CONTEXTS))
        .hasMessageContaining("2 contexts and no current-context");
    assertThatThrownBy(() -> kubeconfig(TWO_CONTEXTS + "current-context: test"))
        .hasMessageContaining("the context \"test\"");
  }
}
