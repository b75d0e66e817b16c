/**
 * The services that have typed fields: for each, its chart and the values that every cloud shares.
 */
@NullMarked
package io.coraloperator.addon.service;

import org.jspecify.annotations.NullMarked;
