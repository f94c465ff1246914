/**
 * The interface between algorithms and devices, and the blocked linear algebra written over it.
 * Depends on {@code kernel} and on the public exceptions and enums, never on a particular back end.
 */
@NullMarked
package dev.leverage.internal.backend;

import org.jspecify.annotations.NullMarked;
