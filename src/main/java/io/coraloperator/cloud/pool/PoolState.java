package io.coraloperator.cloud.pool;

import io.coraloperator.api.nodepool.NodeTaint;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What can change on a pool in any cloud. The maps and the set are whole: they include the entries
 * of the cloud and of other parties.
 */
public record PoolState(
    Scale scale,
    Map<String, String> labels,
    Set<NodeTaint> taints,
    @Nullable String maxSurge,
    Map<String, String> tags) {}
