package io.coraloperator.helm.program;

import io.coraloperator.support.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Tells charts apart by their files, since packing the same files twice gives two archives. */
final class ChartContent {
  /** Helm's own limit. */
  private static final long MOST_BYTES = 100L << 20;

  private ChartContent() {}

  /** Empty past the limit. */
  static Optional<String> fingerprint(Path archive) throws IOException {
    var files = new TreeMap<String, String>();
    long bytes = 0;
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (var entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        bytes += entry.getRealSize() + 4096 + entry.getName().length();
        if (bytes > MOST_BYTES) {
          return Optional.empty();
        }
        files.put(entry.getName(), DigestUtils.sha256Hex(tar));
      }
    }
    return Optional.of(Text.fingerprint(files.toString(), 12));
  }
}
