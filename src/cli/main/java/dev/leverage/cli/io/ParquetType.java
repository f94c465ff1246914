package dev.leverage.cli.io;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** Turns the values of one type of Parquet column into numbers, or into cells to keep. */
final class ParquetType {
  private final PrimitiveType type;
  private final PrimitiveType.PrimitiveTypeName physical;
  private final boolean unsigned;
  private final boolean string;
  private final boolean half;
  private final boolean decimal;
  private final int scale;

  /** Dates and times are stored as integers, and yet are no numbers. */
  final boolean numeric;

  ParquetType(PrimitiveType type) {
    this.type = type;
    physical = type.getPrimitiveTypeName();
    LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
    unsigned = meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    string = meaning instanceof StringLogicalTypeAnnotation;
    half = meaning instanceof Float16LogicalTypeAnnotation;
    decimal = meaning instanceof DecimalLogicalTypeAnnotation;
    scale = meaning instanceof DecimalLogicalTypeAnnotation digits ? digits.getScale() : 0;
    numeric =
        meaning == null
            ? physical.javaType != Binary.class
            : half || decimal || meaning instanceof IntLogicalTypeAnnotation;
  }

  /** The reader's value, in a column that is {@link #numeric}. */
  double number(ColumnReader in) {
    return switch (physical) {
      case DOUBLE -> in.getDouble();
      case FLOAT -> in.getFloat();
      case BOOLEAN -> in.getBoolean() ? 1 : 0;
      case INT32 -> whole(unsigned ? Integer.toUnsignedLong(in.getInteger()) : in.getInteger());
      case INT64 -> whole(in.getLong());
      default ->
          half
              ? Bits.half(in.getBinary().get2BytesLittleEndian())
              : new BigDecimal(new BigInteger(in.getBinary().getBytes()), scale).doubleValue();
    };
  }

  private double whole(long value) {
    if (decimal) {
      return BigDecimal.valueOf(value, scale).doubleValue();
    }
    return unsigned ? Bits.unsigned(value) : (double) value;
  }

  /** The reader's value, which shows as its text. */
  Object cell(ColumnReader in) {
    if (string) {
      String text = in.getBinary().toStringUsingUTF8();
      if (text.indexOf('\ufffd') < 0 || Binary.fromString(text).equals(in.getBinary())) {
        return text;
      }
      throw new IllegalStateException("a string of " + type.getName() + " is not valid UTF-8");
    }
    Object value =
        switch (physical) {
          case DOUBLE -> in.getDouble();
          case FLOAT -> in.getFloat();
          case BOOLEAN -> in.getBoolean();
          case INT32 -> in.getInteger();
          case INT64 -> in.getLong();
          // A copy, so that the cell does not hold on to its whole page.
          default -> Binary.fromConstantByteArray(in.getBinary().getBytes());
        };
    return new ParquetCell(type, value);
  }
}
