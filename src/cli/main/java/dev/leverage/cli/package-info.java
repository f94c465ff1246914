/** The command line. It may depend on the public API, and on the packages for files and plots. */
@NullMarked
package dev.leverage.cli;

import org.jspecify.annotations.NullMarked;
