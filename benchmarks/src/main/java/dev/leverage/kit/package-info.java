/**
 * The program in the GPU kit. {@link dev.leverage.kit.Kit} starts one process for each step and
 * writes the report. Depends on the test helpers, and on any package of the library.
 */
package dev.leverage.kit;
