package io.coraloperator.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxySettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
 example.com | example.com | true
 example.com | api.EXAMPLE.com | true
 example.com | notexample.com | false
 .example.com | example.com | false
 *.example.com | api.example.com | true
 a.test, example.com:8443 | example.com:8443 | true
 example.com:8443 | example.com | false
 192.0.2.0/24 | 192.0.2.7 | true
 192.0.2.0/25,nonsense/x | 192.0.2.200 | false
 2.7 | 192.0.2.7 | false
 2001:db8::/32 | [2001:db8::1] | true
 [2001:db8::1]:443 | [2001:db8::1] | true
 * | example.com | true
 '' | localhost | true
 '' | 127.0.3.4:6443 | true
 '' | kubernetes.default.svc | true
 '' | 198.51.100.1 | true
 '' | example.com | false
 """)
  void exceptionsAreReadAsGoReadsThem(String exceptions, String server, boolean direct) {
    var settings =
        ProxySettings.from(
            Map.of(
                "https_proxy",
                "proxy:3128",
                "NO_PROXY",
                exceptions,
                "KUBERNETES_SERVICE_HOST",
                "198.51.100.1"));

    assertThat(settings.proxyFor(URI.create("https://" + server)).isEmpty()).isEqualTo(direct);
  }

  @Test
  void aPasswordReachesHelmAndIsNeverShown() {
    var inUrl = ProxySettings.from(Map.of("HTTPS_PROXY", "http://me:canary%3A%40@proxy:3128/"));
    var apart =
        ProxySettings.from(
            Map.of(
                "HTTPS_PROXY",
                "http://proxy:3128",
                "CORAL_PROXY_USERNAME",
                "me",
                "CORAL_PROXY_PASSWORD",
                "canary:@\n"));

    assertThat(inUrl).isEqualTo(apart).asString().doesNotContain("canary");
    assertThat(inUrl.variables()).containsEntry("HTTPS_PROXY", "http://me:canary%3A%40@proxy:3128");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://me:canary@proxy:1080",
        "https://proxy:3128",
        "http://me:canary^@proxy",
        "http://proxy:99999"
      })
  void aProxyThatCannotBeUsedIsRefusedWithoutItsPassword(String url) {
    assertThatThrownBy(() -> ProxySettings.from(Map.of("HTTPS_PROXY", url)))
        .hasMessageContaining("HTTPS_PROXY must look like")
        .hasMessageNotContaining("canary")
        .hasNoCause();
  }

  @Test
  void helmGetsAStarInAFormThatItReads() {
    var settings =
        ProxySettings.from(
            Map.of("HTTPS_PROXY", "proxy.test:3128", "NO_PROXY", "*a.test,*.b.test"));

    assertThat(settings.variables().get("NO_PROXY")).startsWith("a.test,*.b.test,");
  }
}
