package io.coraloperator.api.addon;

/** Marks an add-on as any chart. Its settings are the fields that all charts share. */
public record HelmSpec() {}
