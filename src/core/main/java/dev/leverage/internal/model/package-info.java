/**
 * What a fit knows, as plain records on the host that hold no device memory. Depends on {@code
 * runtime}, {@code backend} and {@code kernel}.
 */
@NullMarked
package dev.leverage.internal.model;

import org.jspecify.annotations.NullMarked;
