package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The start of a .npy file, as numpy.lib.format documents it.
 *
 * @param kind NumPy's letter for the type: f, i, u or b
 * @param size bytes to a number
 */
record NpyHeader(ByteOrder order, char kind, int size, boolean fortran, int rows, int columns) {
  static final String MAGIC = "\u0093NUMPY";
  private static final int MAX_LENGTH = 65_535;
  private static final List<String> TYPES =
      List.of("f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1");

  /** Returns the header of a matrix of little-endian doubles, stored row by row. */
  static byte[] ofDoubles(int rows, int columns) {
    String text =
        "{'descr': '<f8', 'fortran_order': False, 'shape': (" + rows + ", " + columns + "), }";
    // The data starts at a multiple of 64 bytes.
    text += " ".repeat(Math.floorMod(-(10 + text.length() + 1), 64)) + "\n";
    return (MAGIC + "\1\0" + (char) text.length() + "\0" + text).getBytes(ISO_8859_1);
  }

  static NpyHeader read(InputStream in, Request request) throws IOException {
    int version = bytes(in, 8, request).get(6);
    if (version < 1 || version > 3) {
      throw request.error("version " + version + " of the .npy format is not supported.");
    }
    int length = version == 1 ? bytes(in, 2, request).getChar() : bytes(in, 4, request).getInt();
    if (length < 0 || length > MAX_LENGTH) {
      throw damaged(request);
    }
    String text =
        new String(bytes(in, length, request).array(), ISO_8859_1)
            .replace('"', '\'')
            .replace(" ", "");
    String type =
        text.contains("'descr':[") ? "records" : between(text, "'descr':'", '\'', request);
    if (type.length() != 3
        || "<>|".indexOf(type.charAt(0)) < 0
        || !TYPES.contains(type.substring(1))) {
      throw request.error(
          "the array's type is "
              + Messages.quote(type)
              + ". Save plain floats or integers, as array.astype(float) gives.");
    }
    boolean fortran = text.contains("'fortran_order':True");
    if (!fortran && !text.contains("'fortran_order':False")) {
      throw damaged(request);
    }
    List<Long> shape = shape(between(text, "'shape':(", ')', request), request);
    if (shape.isEmpty() || shape.size() > 2) {
      throw request.error("the array has " + shape.size() + " dimensions, but a table has 1 or 2.");
    }
    long rows = shape.get(0);
    long columns = shape.size() == 1 ? 1 : shape.get(1);
    if (rows > TableBuilder.MAX_ROWS || columns > Header.MAX_COLUMNS) {
      throw request.error(
          "the array is "
              + rows
              + " by "
              + columns
              + ", past the limit of "
              + TableBuilder.MAX_ROWS
              + " rows and "
              + Header.MAX_COLUMNS
              + " columns.");
    }
    ByteOrder order = type.charAt(0) == '>' ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return new NpyHeader(
        order, type.charAt(1), type.charAt(2) - '0', fortran, (int) rows, (int) columns);
  }

  private static List<Long> shape(String tuple, Request request) {
    List<Long> shape = new ArrayList<>();
    for (String item : tuple.split(",", -1)) {
      // Python 2 wrote long integers with an L.
      String digits = item.replace("L", "");
      if (Cells.isInteger(digits) && digits.charAt(0) != '-' && digits.length() < 19) {
        shape.add(Long.parseLong(digits));
      } else if (!item.isEmpty()) {
        throw damaged(request);
      }
    }
    return shape;
  }

  private static String between(String text, String opening, char closing, Request request) {
    int from = text.indexOf(opening);
    int to = text.indexOf(closing, from + opening.length());
    if (from < 0 || to < 0) {
      throw damaged(request);
    }
    return text.substring(from + opening.length(), to);
  }

  private static ByteBuffer bytes(InputStream in, int n, Request request) throws IOException {
    byte[] bytes = new byte[n];
    if (in.readNBytes(bytes, 0, n) < n) {
      throw request.error("the file is cut off inside its .npy header.");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static IllegalArgumentException damaged(Request request) {
    return request.error("the .npy header is damaged.");
  }
}
