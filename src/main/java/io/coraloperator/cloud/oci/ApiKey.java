package io.coraloperator.cloud.oci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.oracle.bmc.ConfigFileReader;
import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import com.oracle.bmc.auth.SimpleAuthenticationDetailsProvider;
import com.oracle.bmc.http.signing.internal.PEMFileRSAPrivateKeySupplier;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.Redactor;
import io.coraloperator.plan.StoredSecret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.interfaces.RSAPrivateCrtKey;
import java.security.spec.RSAPublicKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * A user's API key, from a Secret in the layout of ~/.oci, the CLI's variables, Cluster API or
 * Oracle's service operator. A config's key_file only picks among the Secret's keys: no file is
 * read.
 */
record ApiKey(
    String source,
    String tenancy,
    String user,
    String pem,
    @Nullable String passphrase,
    @Nullable String region) {
  private static final String CONFIG = "config";
  private static final Pattern PEM =
      Pattern.compile("(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----");

  static ApiKey from(StoredSecret secret, @Nullable String profile, Redactor redactor) {
    Function<String, Optional<String>> config = config(secret, profile);
    Function<String, String> ocid =
        name ->
            config
                .apply(name)
                .or(() -> value(secret, name))
                .map(text -> text.toLowerCase(Locale.ROOT))
                .filter(text -> text.matches("ocid1\\." + name + "\\.[a-z0-9.-]+"))
                .orElseThrow(
                    () ->
                        invalid(
                            secret.toString(),
                            "has no %s OCID (ocid1.%1$s...), in its config or under the key %1$s; its keys are %s"
                                .formatted(name, secret.keys())));
    Optional<String> passphrase = config.apply("pass_phrase").or(() -> value(secret, "passphrase"));
    String pem = pem(secret, config.apply("key_file").orElse("").replaceAll(".*[/\\\\]", ""));
    passphrase.ifPresent(redactor::hide);
    redactor.hide(pem);
    return new ApiKey(
        secret.toString(),
        ocid.apply("tenancy"),
        ocid.apply("user"),
        pem,
        passphrase.orElse(null),
        config.apply("region").or(() -> value(secret, "region")).orElse(null));
  }

  BasicAuthenticationDetailsProvider provider() {
    return SimpleAuthenticationDetailsProvider.builder()
        .tenantId(tenancy)
        .userId(user)
        .fingerprint(fingerprint())
        .privateKeySupplier(this::stream)
        .passphraseCharacters(secret())
        .build();
  }

  /** Worked out from the key, so it cannot be mistyped. */
  String fingerprint() {
    try {
      var key =
          (RSAPrivateCrtKey)
              new PEMFileRSAPrivateKeySupplier(stream(), secret()).supplyKey().orElseThrow();
      byte[] published =
          KeyFactory.getInstance("RSA")
              .generatePublic(new RSAPublicKeySpec(key.getModulus(), key.getPublicExponent()))
              .getEncoded();
      return HexFormat.ofDelimiter(":").formatHex(DigestUtils.md5(published));
    } catch (GeneralSecurityException | RuntimeException unreadable) {
      throw invalid(
          source,
          pem.contains("ENCRYPTED")
              ? "has an encrypted private key, and its passphrase is missing or wrong"
              : "has a private key that is damaged or not RSA");
    }
  }

  @Override
  public String toString() {
    return "the API key in " + source;
  }

  private InputStream stream() {
    return new ByteArrayInputStream(pem.getBytes(UTF_8));
  }

  private char @Nullable [] secret() {
    return passphrase == null ? null : passphrase.toCharArray();
  }

  private static Function<String, Optional<String>> config(
      StoredSecret secret, @Nullable String profile) {
    if (!secret.keys().contains(CONFIG)) {
      return _ -> Optional.empty();
    }
    try {
      var file =
          ConfigFileReader.parse(
              new ByteArrayInputStream(secret.document(CONFIG).getBytes(UTF_8)), profile);
      return name -> Optional.ofNullable(file.get(name)).filter(text -> !text.isBlank());
    } catch (IOException | IllegalArgumentException | IllegalStateException unreadable) {
      // The SDK's message quotes the line, which may hold a passphrase.
      throw invalid(
          secret.toString(),
          "has a config that is not an OCI config file with the profile "
              + requireNonNullElse(profile, "DEFAULT"));
    }
  }

  /** The name in any letter case, also as the CLI's or Terraform's variable. */
  private static Optional<String> value(StoredSecret secret, String name) {
    return secret.keys().stream()
        .filter(key -> key.replaceAll("[-_]", "").matches("(?i)(oci(cli)?)?" + name + "(o?c?id)?"))
        .findFirst()
        .map(key -> secret.document(key).strip())
        .filter(text -> !text.isEmpty());
  }

  /** The console puts a label after the PEM, and an env file has \n for its line breaks. */
  private static String pem(StoredSecret secret, String keyFile) {
    List<String> found =
        (secret.keys().contains(keyFile) ? Set.of(keyFile) : secret.keys())
            .stream()
                .filter(secret::isText)
                .flatMap(key -> PEM.matcher(secret.document(key).replace("\\n", "\n")).results())
                .map(match -> match.group().lines().map(String::strip).collect(joining("\n")))
                .distinct()
                .toList();
    if (found.size() != 1) {
      throw invalid(
          secret.toString(),
          "has %d private keys in PEM, and needs one; its keys are %s"
              .formatted(found.size(), secret.keys()));
    }
    return found.getFirst();
  }

  private static Problem invalid(String source, String complaint) {
    return new Problem(
        Reason.INVALID_SECRET,
        "%s %s. Store a working API key, for example with kubectl create secret generic NAME --from-file=$HOME/.oci."
            .formatted(source, complaint));
  }
}
