package io.coraloperator.operator.watch;

import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which resource read what at its last reconcile, so that a change wakes exactly those. */
@Singleton
public final class Wakeups {
  /** The objects of one kind that share a name or an index key. */
  public record Topic(Class<? extends HasMetadata> kind, String key) {}

  private final Map<Topic, Set<Listener>> listeners = new HashMap<>();

  /** The changed object is not woken by its own change. */
  void publish(Topic topic, String changedUid) {
    List<Listener> woken;
    synchronized (this) {
      woken = List.copyOf(listeners.getOrDefault(topic, Set.of()));
    }
    woken.stream()
        .filter(listener -> !listener.uid.equals(changedUid))
        .forEach(listener -> listener.wake.run());
  }

  /** One resource's interests. */
  public final class Listener {
    private final String uid;
    private final Runnable wake;
    private final Set<Topic> topics = new HashSet<>();

    public Listener(String uid, Runnable wake) {
      this.uid = uid;
      this.wake = wake;
    }

    public void listen(Topic topic) {
      synchronized (Wakeups.this) {
        topics.add(topic);
        listeners.computeIfAbsent(topic, _ -> new HashSet<>()).add(this);
      }
    }

    public void clear() {
      synchronized (Wakeups.this) {
        for (Topic topic : topics) {
          listeners.computeIfPresent(
              topic, (_, set) -> set.remove(this) && set.isEmpty() ? null : set);
        }
        topics.clear();
      }
    }
  }
}
