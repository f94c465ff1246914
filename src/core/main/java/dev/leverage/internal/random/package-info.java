/** Seeded random orders and weighted draws. Depends on no other package of the project. */
@NullMarked
package dev.leverage.internal.random;

import org.jspecify.annotations.NullMarked;
