package dev.leverage.spark;

import dev.leverage.internal.kernel.Cores;
import dev.leverage.internal.task.distributed.RowBlock;
import dev.leverage.internal.task.distributed.SplitTable;
import java.io.Serializable;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.linalg.VectorUDT;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/**
 * A data set as the library folds it. A task that fails contributes nothing, so Spark's own retries
 * count each row once.
 */
final class SparkTable implements SplitTable {
  /** A task merges up to about this many summaries. */
  private static final int FAN_IN = 16;

  /** Reads Spark's internal rows of {@link InputColumns#selectFrom}, which need no boxing. */
  private record Reader(boolean vectors, boolean failsOnInvalid) implements Serializable {
    private static final VectorUDT VECTORS = new VectorUDT();

    void addTo(BlockBuilder builder, InternalRow row) {
      builder.add(row.isNullAt(0) ? null : features(row), number(row, 1), number(row, 2));
    }

    private double[] features(InternalRow row) {
      if (vectors) {
        return VECTORS.deserialize(row.get(0, VECTORS.sqlType())).toArray();
      }
      ArrayData array = row.getArray(0);
      double[] values = new double[array.numElements()];
      for (int c = 0; c < values.length; c++) {
        values[c] = array.isNullAt(c) ? Double.NaN : array.getDouble(c);
      }
      return values;
    }

    private static double number(InternalRow row, int column) {
      return row.isNullAt(column) ? Double.NaN : row.getDouble(column);
    }
  }

  private final JavaRDD<InternalRow> rows;
  private final Reader reader;

  SparkTable(Dataset<?> table, InputColumns columns, boolean failsOnInvalid) {
    rows = columns.selectFrom(table).queryExecution().toRdd().toJavaRDD();
    reader = new Reader(columns.hasVectors(table.schema()), failsOnInvalid);
  }

  JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(rows.context());
  }

  @Override
  public <T extends Serializable> @Nullable T fold(Pass<T> pass) {
    Broadcast<Pass<T>> shared = context().broadcast(pass);
    Reader read = reader;
    Function2<T, T, T> merge = (first, second) -> merge(shared, first, second);
    int depth = (int) Math.ceil(Math.log(Math.max(2, rows.getNumPartitions())) / Math.log(FAN_IN));
    try {
      // The last merge is on an executor too, so the driver gets one summary from any number of
      // parts.
      return rows.mapPartitions(part -> Stream.ofNullable(summarize(shared, read, part)).iterator())
          .treeAggregate(null, merge, merge, depth, true);
    } catch (Exception e) { // Scala throws the checked SparkException without declaring it
      Failures.rethrowRefusal(e);
      throw e;
    } finally {
      shared.unpersist(false);
    }
  }

  private static <T extends Serializable> @Nullable T summarize(
      Broadcast<Pass<T>> pass, Reader reader, Iterator<InternalRow> part) {
    BlockBuilder builder = new BlockBuilder(reader.failsOnInvalid(), true);
    T total = null;
    while (part.hasNext()) {
      reader.addTo(builder, part.next());
      if (builder.isFull() || (!part.hasNext() && !builder.isEmpty())) {
        RowBlock block = builder.take();
        total = merge(pass, total, Dispatchers.inTask(on -> pass.value().summarize(on, block)));
      }
    }
    return total;
  }

  private static <T extends Serializable> @Nullable T merge(
      Broadcast<Pass<T>> pass, @Nullable T first, @Nullable T second) {
    if (first == null || second == null) {
      return first == null ? second : first;
    }
    return Cores.onOne(() -> pass.value().merge(first, second));
  }
}
