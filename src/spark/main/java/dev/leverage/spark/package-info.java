/**
 * Leverage on Apache Spark: a stage of Spark ML, and a job for spark-submit. It holds no
 * mathematics, and depends on the library's {@code internal.task.distributed}.
 */
@NullMarked
package dev.leverage.spark;

import org.jspecify.annotations.NullMarked;
