/**
 * One class for each thing that a user asks. A task chooses defaults and a solver, and does no
 * linear algebra. Depends on {@code solver}, {@code spectral} and the layers under them.
 */
@NullMarked
package dev.leverage.internal.task;

import org.jspecify.annotations.NullMarked;
