/**
 * Runs jobs: chooses a back end, carries progress and notes, and states the problem that algorithms
 * solve. Depends on {@code backend} and {@code kernel}.
 */
@NullMarked
package dev.leverage.internal.run;

import org.jspecify.annotations.NullMarked;
