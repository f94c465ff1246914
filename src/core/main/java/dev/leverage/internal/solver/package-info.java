/**
 * The interface that every method stands behind, and the problem that it solves. Each method is a
 * package below this one. Depends on {@code model} and the layers under it.
 */
@NullMarked
package dev.leverage.internal.solver;

import org.jspecify.annotations.NullMarked;
