package io.coraloperator.helm.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.coraloperator.helm.Chart;
import io.coraloperator.helm.Helm;
import io.coraloperator.plan.Finding;
import io.coraloperator.plan.Problem;
import io.coraloperator.plan.Reason;
import io.coraloperator.plan.StillWaiting;
import io.coraloperator.plan.Waits;
import io.coraloperator.yaml.Yaml;
import jakarta.inject.Singleton;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Pulls a chart once per repository, name, version and credential. */
@Singleton
final class Charts {
  private static final long LARGEST_BYTES = 16L << 20;

  /** Long enough that a fleet with the same mistake shares one try. */
  private static final Duration FAILURE_SHARED_FOR = Duration.ofSeconds(1);

  /** After this the pull goes on alone, and each reconcile says that it waits for it. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Long enough for the reconciles that stopped waiting to come back and see it. */
  private static final Duration LATE_FAILURE_SHARED_FOR = Duration.ofSeconds(20);

  private static final Pattern DENIED =
      Pattern.compile("(?i)(: |code )40[13]\\b|unauthorized|denied|credential");

  private static final Pattern FINAL =
      Pattern.compile("(?i)not found|no chart|(: |code )404\\b|not a valid chart|invalid|MiB of");

  /**
   * Helm says "not a valid chart repository or cannot be reached" for these too. The last is Go's
   * form for a request that got no reply, as when a proxy refuses it.
   */
  private static final Pattern UNREACHABLE =
      Pattern.compile(
          "(?i)time(d )?out|deadline exceeded|connection re(fused|set)|no such host|x509|\\bEOF\\b|(: |code )(429|5\\d\\d)\\b|(?-i:(Get|Head|Post) \"[^\"]*\": )");

  private static final String OTHER_DIGEST = "digest mismatch";

  private record Key(String source, String name, String version, Optional<String> holder) {}

  private sealed interface Pull {
    record Kept(Scratch.Workspace folder, int mebibytes, String content, Instant askedAt)
        implements Pull {
      Path archive() {
        return folder.dir().resolve("chart.tgz");
      }
    }

    record Failed(String said, boolean late) implements Pull {}

    record TurnedAway(Slots.Crowded crowded) implements Pull {}

    record TooLarge() implements Pull {}
  }

  private final HelmProcess helm;
  private final Scratch scratch;

  /** For each pull under way, when reconciles stop waiting for it. */
  private final Map<Key, Instant> patienceEnds = new ConcurrentHashMap<>();

  private final AsyncCache<Key, Pull> pulls;

  /**
   * When each request for a reconcile was first seen. A fleet that is asked together shares one
   * pull.
   */
  private final Cache<String, Instant> requests = Caffeine.newBuilder().maximumSize(20_000).build();

  Charts(HelmProcess helm, Scratch scratch, InstantSource clock) {
    this.pulls = cache(clock);
    this.scratch = scratch;
    this.helm = helm;
  }

  Helm.Archive archive(Chart chart) {
    Optional<Chart.Login> login = chart.login().get();
    var key =
        new Key(chart.source(), chart.name(), chart.version(), login.map(Chart.Login::holder));
    chart
        .request()
        .ifPresent(
            request ->
                dropIfOlderThan(
                    requests.get(chart.tenant() + " " + request, _ -> Instant.now()), key));
    Instant lateFrom = Instant.now().plus(PATIENCE);
    CompletableFuture<Pull> pull =
        pulls.get(
            key,
            _ -> {
              patienceEnds.put(key, lateFrom);
              try {
                return pull(chart, login, lateFrom);
              } finally {
                patienceEnds.remove(key);
              }
            });
    Instant end = patienceEnds.getOrDefault(key, lateFrom);
    return switch (Waits.mayHang(() -> await(pull, end, chart))) {
      case Pull.Kept kept -> new Helm.Archive(kept.archive(), kept.content());
      case Pull.TurnedAway(Slots.Crowded crowded) when crowded.byItsLike ->
          throw new StillWaiting(
              Finding.waiting(
                      "%s is not answering, so the chart %s cannot be pulled; trying again once it does."
                          .formatted(chart.repository(), chart))
                  .because(Reason.CHART_UNAVAILABLE)
                  .until(crowded.eased));
      case Pull.TurnedAway(Slots.Crowded crowded) ->
          throw new StillWaiting(
              Finding.waiting("Waiting for a helm process to pull the chart %s.".formatted(chart))
                  .until(crowded.eased));
      case Pull.TooLarge _ ->
          throw new Problem(
              Reason.CHART_NOT_FOUND,
              "The archive of the chart %s at %s passes the limit of 16 MiB, or 100 MiB unpacked. Name another chart, or package it with fewer files."
                  .formatted(chart, chart.repository()));
      case Pull.Failed(String said, var _) when said.contains(OTHER_DIGEST) ->
          throw new Problem(
              Reason.CHART_NOT_FOUND,
              "The chart %s at %s is not the one that chart.digest names. If the version is new, give its digest too; otherwise somebody has replaced the chart. The check said: %s"
                  .formatted(chart, chart.repository(), said));
      case Pull.Failed(String said, var _)
          when DENIED.matcher(said).find() && !UNREACHABLE.matcher(said).find() ->
          throw new Problem(
              Reason.CHART_ACCESS_DENIED,
              "%s refuses to serve the chart %s. Name a Secret with a user who may pull it in pullSecretRef, or for ECR or ACR list it in the CoralAccount's registries, and check the repository's name; the operator keeps trying. Helm said: %s"
                  .formatted(chart.repository(), chart, said));
      case Pull.Failed(String said, var _)
          when FINAL.matcher(said).find() && !UNREACHABLE.matcher(said).find() ->
          throw new Problem(
              Reason.CHART_NOT_FOUND,
              "The chart %s cannot be pulled from %s. Check its repository, name, version and pullSecretRef. Helm said: %s"
                  .formatted(chart, chart.repository(), said));
      case Pull.Failed(String said, var _) ->
          throw new Problem(
              Reason.CHART_UNAVAILABLE,
              "%s did not serve the chart %s; trying again. Helm said: %s"
                  .formatted(chart.repository(), chart, said));
    };
  }

  private void dropIfOlderThan(Instant request, Key key) {
    CompletableFuture<Pull> last = pulls.getIfPresent(key);
    if (last != null
        && last.state() == Future.State.SUCCESS
        && last.resultNow() instanceof Pull.Kept kept
        && kept.askedAt().isBefore(request)) {
      pulls.asMap().remove(key, last);
    }
  }

  private static Pull await(CompletableFuture<Pull> pull, Instant end, Chart chart) {
    return pull.thenApply(Optional::of)
        .completeOnTimeout(
            Optional.empty(),
            Duration.between(Instant.now(), end).toMillis(),
            TimeUnit.MILLISECONDS)
        .join()
        .orElseThrow(
            () ->
                new StillWaiting(
                    Finding.waiting(
                            "Waiting for %s to serve the chart %s."
                                .formatted(chart.repository(), chart))
                        .until(pull::isDone)));
  }

  private static void discard(@Nullable Pull pull) {
    if (pull instanceof Pull.Kept kept) {
      // A reconcile may have been given its path a moment ago.
      CompletableFuture.delayedExecutor(10, TimeUnit.SECONDS).execute(kept.folder()::close);
    }
  }

  private Pull pull(Chart chart, Optional<Chart.Login> login, Instant lateFrom) {
    try (var workspace = scratch.workspace()) {
      Path destination = Files.createDirectory(workspace.dir().resolve("pulled"));
      List<String> source =
          chart.isInRegistry()
              ? fromRegistry(chart, login, workspace)
              : fromIndex(chart, login, workspace);
      helm.pull(
          workspace,
          chart,
          Stream.concat(
                  Stream.of("pull", "--version=" + chart.version(), "--destination=" + destination),
                  source.stream())
              .toList());
      try (Stream<Path> files = Files.list(destination)) {
        Path pulled = files.findFirst().orElseThrow();
        String digest = "sha256:" + new DigestUtils("SHA-256").digestAsHex(pulled);
        // Helm checks a registry's digest, which is that of the manifest.
        if (!chart.isInRegistry()
            && chart.digest().filter(pin -> !pin.equals(digest)).isPresent()) {
          return new Pull.Failed("%s: its archive has %s".formatted(OTHER_DIGEST, digest), false);
        }
        Optional<String> content =
            Files.size(pulled) > LARGEST_BYTES
                ? Optional.empty()
                : ChartContent.fingerprint(pulled);
        if (content.isEmpty()) {
          return new Pull.TooLarge();
        }
        var kept =
            new Pull.Kept(
                scratch.workspace(),
                (int) (Files.size(pulled) >> 20) + 1,
                content.get(),
                lateFrom.minus(PATIENCE));
        Files.move(pulled, kept.archive());
        return kept;
      }
    } catch (HelmProcess.Failure failure) {
      return new Pull.Failed(failure.said(), Instant.now().isAfter(lateFrom));
    } catch (Slots.Crowded crowded) {
      return new Pull.TurnedAway(crowded);
    } catch (ZipException | EOFException damaged) {
      return new Pull.Failed("its archive is not a valid chart", false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> fromRegistry(
      Chart chart, Optional<Chart.Login> login, Scratch.Workspace workspace)
      throws HelmProcess.Failure, Slots.Crowded {
    ObjectNode config = Yaml.JSON.createObjectNode();
    // An entry, even an empty one, keeps helm from looking for a credential helper to run.
    ObjectNode entry = config.putObject("auths").putObject(chart.loginKey());
    login.ifPresent(
        user -> entry.put("auth", (user.username() + ":" + user.password()).getBytes(UTF_8)));
    String logins = "--registry-config=" + workspace.write("registry.json", config.toString());
    String reference = chart.repository() + "/" + chart.name();
    if (chart.digest().isPresent()) {
      // Given a digest, helm ignores a version that it cannot find. This copy is not used.
      helm.pull(
          workspace, chart, List.of("pull", "--version=" + chart.version(), logins, reference));
    }
    return List.of(logins, reference + chart.digest().map(pin -> "@" + pin).orElse(""));
  }

  private List<String> fromIndex(
      Chart chart, Optional<Chart.Login> login, Scratch.Workspace workspace)
      throws HelmProcess.Failure, Slots.Crowded {
    ObjectNode config = Yaml.JSON.createObjectNode();
    ObjectNode entry =
        config
            .putArray("repositories")
            .addObject()
            .put("name", "source")
            .put("url", chart.repository());
    login.ifPresent(
        user -> entry.put("username", user.username()).put("password", user.password()));
    String repositories =
        "--repository-config=" + workspace.write("repositories.yaml", Yaml.write(config));
    helm.pull(workspace, chart, List.of("repo", "update", repositories));
    return List.of(repositories, "source/" + chart.name());
  }

  private static AsyncCache<Key, Pull> cache(InstantSource clock) {
    return Caffeine.newBuilder()
        .executor(Thread::startVirtualThread)
        // In MiB, well within the pod's temporary folder.
        .maximumWeight(512)
        .<Key, Pull>weigher((_, pull) -> pull instanceof Pull.Kept kept ? kept.mebibytes() : 1)
        .expireAfter(
            Expiry.<Key, Pull>creating(
                (_, pull) ->
                    switch (pull) {
                      case Pull.Kept _ -> Duration.ofDays(3650);
                      case Pull.Failed failed when failed.late() -> LATE_FAILURE_SHARED_FOR;
                      case Pull.TooLarge _ -> LATE_FAILURE_SHARED_FOR;
                      case Pull.TurnedAway _ -> Duration.ZERO;
                      case Pull.Failed _ -> FAILURE_SHARED_FOR;
                    }))
        .removalListener((@Nullable Key _, @Nullable Pull pull, RemovalCause _) -> discard(pull))
        .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
        .buildAsync();
  }
}
