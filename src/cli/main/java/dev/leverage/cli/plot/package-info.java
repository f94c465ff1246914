/** The command line's pictures, drawn by XChart. Depends on the packages io, kernel and run. */
@NullMarked
package dev.leverage.cli.plot;

import org.jspecify.annotations.NullMarked;
