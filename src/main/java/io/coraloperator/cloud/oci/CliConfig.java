package io.coraloperator.cloud.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.oracle.bmc.ConfigFileReader;
import com.oracle.bmc.auth.BasicAuthenticationDetailsProvider;
import io.coraloperator.api.FieldChange;
import io.coraloperator.cloud.survey.Search;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.support.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A person's sign-in, as OCI's CLI finds it: its variables, over a profile of its config file. */
final class CliConfig {
  private final Path path;
  private final Optional<ConfigFileReader.ConfigFile> file;

  CliConfig(Optional<String> profile) {
    path =
        expand(Search.variable("OCI_CLI_CONFIG_FILE", "OCI_CONFIG_FILE").orElse("~/.oci/config"));
    String name = profile.or(() -> Search.variable("OCI_CLI_PROFILE")).orElse("DEFAULT");
    try {
      file =
          Files.exists(path)
              ? Optional.of(
                  ConfigFileReader.parse(
                      new ByteArrayInputStream(read(path).getBytes(UTF_8)), name))
              : Optional.empty();
    } catch (IOException | IllegalArgumentException | IllegalStateException unreadable) {
      // The SDK's message quotes the line, which may hold a passphrase.
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "%s is not an OCI config file with the profile %s. Correct it, or name another profile."
              .formatted(path, name));
    }
  }

  Login login() {
    String tenancy = require("tenancy");
    Optional<String> session =
        find("security_token_file").map(token -> read(expand(token)).strip());
    var key =
        new ApiKey(
            path.toString(),
            tenancy,
            session.isPresent() ? "" : require("user"),
            read(expand(require("key_file"))),
            Search.variable("OCI_CLI_PASSPHRASE").or(() -> find("pass_phrase")).orElse(null),
            null);
    BasicAuthenticationDetailsProvider signer = key.provider();
    return Login.of(
        session
            .<BasicAuthenticationDetailsProvider>map(token -> new SessionKey(signer, token))
            .orElse(signer),
        tenancy,
        "Your sign-in",
        key.user(),
        find("region").flatMap(region -> Region.named(region, tenancy)));
  }

  /** What oci session authenticate leaves: a key that is known by a token. */
  private record SessionKey(BasicAuthenticationDetailsProvider key, String token)
      implements BasicAuthenticationDetailsProvider {
    @Override
    public String getKeyId() {
      return "ST$" + token;
    }

    @Override
    public InputStream getPrivateKey() {
      return key.getPrivateKey();
    }

    @SuppressWarnings("deprecation")
    @Override
    public @Nullable String getPassPhrase() {
      return null;
    }

    @Override
    public char @Nullable [] getPassphraseCharacters() {
      return key.getPassphraseCharacters();
    }

    @Override
    public String toString() {
      return FieldChange.HIDDEN;
    }
  }

  private Optional<String> find(String setting) {
    return Search.variable("OCI_CLI_" + setting.toUpperCase(Locale.ROOT))
        .or(() -> file.map(config -> config.get(setting)).filter(StringUtils::isNotBlank));
  }

  private String require(String setting) {
    return find(setting)
        .orElseThrow(
            () ->
                new Problem(
                    Reason.INVALID_ACCOUNT,
                    "%s gives no %s. Run oci setup config or oci session authenticate, or set OCI_CLI_CONFIG_FILE."
                        .formatted(path, setting)));
  }

  private static Path expand(String name) {
    return name.startsWith("~/")
        ? Path.of(
            Search.variable("HOME").orElseGet(() -> System.getProperty("user.home")),
            name.substring(2))
        : Path.of(name);
  }

  private static String read(Path path) {
    try {
      return Text.of(Files.readAllBytes(path));
    } catch (IOException e) {
      throw new Problem(
          Reason.INVALID_ACCOUNT,
          "%s cannot be read. Correct the OCI config that names it.".formatted(path));
    }
  }
}
