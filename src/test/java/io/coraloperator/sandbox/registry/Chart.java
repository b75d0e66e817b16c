package io.coraloperator.sandbox.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.coraloperator.sandbox.http.Json;
import io.coraloperator.sandbox.process.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;

/** One version of a chart, packaged by real helm. */
public final class Chart {
  static final String MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

  private final String name;
  private final String version;
  private final String appVersion;
  private final byte[] archive;

  Chart(Workspace workspace, Path folder, String version, String appVersion) {
    this.version = version;
    this.appVersion = appVersion;
    var out = workspace.folder("charts/" + UUID.randomUUID());
    workspace.run(
        "helm",
        "package",
        folder.toString(),
        "--version=" + version,
        "--app-version=" + appVersion,
        "--destination=" + out);
    try (var files = Files.list(out)) {
      var file = files.findFirst().orElseThrow();
      name = file.getFileName().toString().replace("-" + version + ".tgz", "");
      archive = Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String name() {
    return name;
  }

  public String version() {
    return version;
  }

  /** What helm push prints. */
  public String manifestDigest() {
    return digest(manifest());
  }

  public String archiveDigest() {
    return digest(archive);
  }

  /** An OCI tag cannot hold a plus sign. */
  String tag() {
    return version.replace('+', '_');
  }

  String fileName() {
    return name + "-" + version + ".tgz";
  }

  byte[] archive() {
    return archive;
  }

  ObjectNode metadata() {
    return Json.object()
        .put("apiVersion", "v2")
        .put("name", name)
        .put("version", version)
        .put("appVersion", appVersion);
  }

  byte[] config() {
    return metadata().toString().getBytes(UTF_8);
  }

  byte[] manifest() {
    var manifest = Json.object().put("schemaVersion", 2).put("mediaType", MANIFEST_TYPE);
    manifest.set("config", descriptor("application/vnd.cncf.helm.config.v1+json", config()));
    manifest
        .putArray("layers")
        .add(descriptor("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive));
    return manifest.toString().getBytes(UTF_8);
  }

  private static ObjectNode descriptor(String mediaType, byte[] content) {
    return Json.object()
        .put("mediaType", mediaType)
        .put("digest", digest(content))
        .put("size", content.length);
  }

  static String digest(byte[] content) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
