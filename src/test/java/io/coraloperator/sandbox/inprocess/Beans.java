package io.coraloperator.sandbox.inprocess;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import jakarta.annotation.PostConstruct;
import jakarta.inject.Inject;
import java.io.IOException;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.TypeUtils;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/**
 * Builds the operator's singletons from their constructors, as Quarkus does, without starting
 * Quarkus.
 */
final class Beans {
  private static final List<Class<?>> SINGLETONS = findSingletons();

  private final Map<Class<?>, Object> made = new HashMap<>();
  private final Map<String, String> settings;

  Beans(Map<String, String> settings) {
    this.settings = settings;
  }

  @CanIgnoreReturnValue
  <T> Beans with(Class<T> type, T instance) {
    made.put(type, instance);
    return this;
  }

  <T> T get(Class<T> type) {
    if (!made.containsKey(type)) {
      made.put(type, type.isInterface() ? all(type).getFirst() : build(type));
    }
    return type.cast(made.get(type));
  }

  <T> List<T> all(Class<T> type) {
    return SINGLETONS.stream()
        .filter(type::isAssignableFrom)
        .map(this::get)
        .map(type::cast)
        .toList();
  }

  private Object build(Class<?> type) {
    try {
      var constructor =
          Stream.of(type.getDeclaredConstructors())
              .filter(each -> each.isAnnotationPresent(Inject.class))
              .findFirst()
              .orElse(type.getDeclaredConstructors()[0]);
      constructor.setAccessible(true);
      Object bean =
          constructor.newInstance(
              Stream.of(constructor.getParameters()).map(this::argument).toArray());
      for (var method : type.getDeclaredMethods()) {
        if (method.isAnnotationPresent(PostConstruct.class)) {
          method.setAccessible(true);
          method.invoke(bean);
        }
      }
      return bean;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot build " + type, e);
    }
  }

  private Object argument(Parameter parameter) {
    ConfigProperty property = parameter.getAnnotation(ConfigProperty.class);
    if (property != null) {
      return setting(property, parameter.getType());
    }
    return parameter.getType() == List.class
        ? all(
            TypeUtils.getRawType(
                ((ParameterizedType) parameter.getParameterizedType()).getActualTypeArguments()[0],
                null))
        : get(parameter.getType());
  }

  private Object setting(ConfigProperty property, Class<?> type) {
    String text = settings.getOrDefault(property.name(), property.defaultValue());
    return switch (type.getSimpleName()) {
      // The one optional setting that a sandbox gives is a path.
      case "Optional" -> Optional.ofNullable(settings.get(property.name())).map(Path::of);
      case "int" -> Integer.valueOf(text);
      case "boolean" -> Boolean.valueOf(text);
      case "Duration" -> Duration.parse("PT" + text);
      default -> text;
    };
  }

  private static List<Class<?>> findSingletons() {
    Path classes = Path.of("target/classes");
    try (var files = Files.walk(classes)) {
      var found = new ArrayList<Class<?>>();
      for (Path file : files.filter(it -> it.toString().endsWith(".class")).sorted().toList()) {
        // Loading every class to ask it would take seconds.
        if (Files.readString(file, StandardCharsets.ISO_8859_1)
            .contains("jakarta/inject/Singleton")) {
          found.add(
              Class.forName(
                  classes.relativize(file).toString().replace(".class", "").replace('/', '.')));
        }
      }
      return found;
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
