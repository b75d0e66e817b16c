package io.coraloperator.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coraloperator.support.Text;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A Secret of the management cluster. Whatever is read from it is hidden from then on. */
public final class StoredSecret {
  private final String name;
  private final Map<String, String> data;
  private final Redactor redactor;

  /** {@code name} includes the namespace, and {@code data} is in base64. */
  public StoredSecret(String name, Map<String, String> data, Redactor redactor) {
    this.name = name;
    this.data = data;
    this.redactor = redactor;
  }

  public Set<String> keys() {
    return new TreeSet<>(data.keySet());
  }

  /** A token or key, without the white space that editors and {@code echo} leave around it. */
  public Optional<String> find(String key) {
    Optional<String> value = raw(key).map(String::strip).filter(text -> !text.isEmpty());
    value.ifPresent(redactor::hide);
    return value;
  }

  public String require(String key) {
    return find(key).orElseThrow(() -> lacks(key));
  }

  /** A whole document. The caller hides the secret values that it finds inside. */
  public String document(String key) {
    return raw(key).orElseThrow(() -> lacks(key));
  }

  /** Whether a key that the Secret has holds UTF-8. Reading any other is refused. */
  public boolean isText(String key) {
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes(key)));
      return true;
    } catch (CharacterCodingException otherEncoding) {
      return false;
    }
  }

  private Optional<String> raw(String key) {
    if (!data.containsKey(key)) {
      return Optional.empty();
    }
    if (!isText(key)) {
      throw new Problem(
          Reason.INVALID_SECRET,
          "The key %s of %s is not text in UTF-8. Save its file as UTF-8, which > in Windows PowerShell does not, and store it again."
              .formatted(key, this));
    }
    return Optional.of(Text.of(bytes(key)));
  }

  private byte[] bytes(String key) {
    return Base64.getDecoder().decode(data.getOrDefault(key, ""));
  }

  private Problem lacks(String key) {
    return new Problem(
        Reason.INVALID_SECRET,
        "%s has no value under the key %s; its keys are %s. Add it, or name the right key."
            .formatted(this, key, keys()));
  }

  @Override
  public String toString() {
    return "Secret " + name;
  }
}
