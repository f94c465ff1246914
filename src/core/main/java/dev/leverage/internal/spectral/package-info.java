/**
 * The spectral problem: D(lambda), its minimiser, the power law, and density from leverage. Depends
 * on the packages backend and kernel.
 */
@NullMarked
package dev.leverage.internal.spectral;

import org.jspecify.annotations.NullMarked;
