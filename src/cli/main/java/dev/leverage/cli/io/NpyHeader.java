package dev.leverage.cli.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The start of a .npy file, as numpy.lib.format documents it.
 *
 * @param kind NumPy's letter for the type: f, i, u or b
 * @param size bytes to a number
 */
record NpyHeader(ByteOrder order, char kind, int size, boolean fortran, int rows, int columns) {
  static final String MAGIC = "\u0093NUMPY";
  private static final int MAX_LENGTH = 65_535;
  private static final String TYPES = "[<>|=]?(f[248]|[iu][1248]|b1)";

  /** Returns the header of a matrix of little-endian doubles, stored row by row. */
  static byte[] ofDoubles(int rows, int columns) {
    String text =
        "{'descr': '<f8', 'fortran_order': False, 'shape': (" + rows + ", " + columns + "), }";
    // The data starts at a multiple of 64 bytes.
    text += " ".repeat(Math.floorMod(-(10 + text.length() + 1), 64)) + "\n";
    return (MAGIC + "\1\0" + (char) text.length() + "\0" + text).getBytes(ISO_8859_1);
  }

  static NpyHeader read(InputStream in, InputFile file) throws IOException {
    int version = bytes(in, 8, file).get(6);
    if (version < 1 || version > 3) {
      throw file.error("version " + version + " of the .npy format is not supported.");
    }
    int length = version == 1 ? bytes(in, 2, file).getChar() : bytes(in, 4, file).getInt();
    if (length < 0 || length > MAX_LENGTH) {
      throw damaged(file);
    }
    String text =
        new String(bytes(in, length, file).array(), ISO_8859_1).replace('"', '\'').replace(" ", "");
    String type = text.contains("'descr':[") ? "records" : find("'descr':'(.*?)'", text, file);
    if (!type.matches(TYPES)) {
      throw file.error(
          "the array's type is %s. Save plain floats or integers, as array.astype(float) gives."
              .formatted(Messages.quote(type)));
    }
    boolean fortran = find("'fortran_order':(True|False)", text, file).equals("True");
    // Python 2 wrote long integers with an L.
    String tuple = find("'shape':\\(([\\d,]*)\\)", text.replace("L", ""), file);
    double[] shape =
        Stream.of(tuple.split(","))
            .filter(n -> !n.isEmpty())
            .mapToDouble(Double::parseDouble)
            .toArray();
    if (shape.length == 0 || shape.length > 2) {
      throw file.error("the array has " + shape.length + " dimensions, but a table has 1 or 2.");
    }
    double columns = shape.length == 1 ? 1 : shape[1];
    if (shape[0] > TableBuilder.MAX_ROWS || columns > Header.MAX_COLUMNS) {
      throw file.error(
          "the array is %s by %s, past the limit of %s rows and %s columns."
              .formatted(
                  (long) shape[0], (long) columns, TableBuilder.MAX_ROWS, Header.MAX_COLUMNS));
    }
    ByteOrder order =
        switch (type.charAt(0)) {
          case '>' -> ByteOrder.BIG_ENDIAN;
          case '<' -> ByteOrder.LITTLE_ENDIAN;
          default -> ByteOrder.nativeOrder();
        };
    int last = type.length() - 1;
    return new NpyHeader(
        order,
        type.charAt(last - 1),
        type.charAt(last) - '0',
        fortran,
        (int) shape[0],
        (int) columns);
  }

  /** Returns the first group of the pattern, which the header must contain. */
  private static String find(String pattern, String text, InputFile file) {
    Matcher entry = Pattern.compile(pattern).matcher(text);
    if (!entry.find()) {
      throw damaged(file);
    }
    return entry.group(1);
  }

  private static ByteBuffer bytes(InputStream in, int n, InputFile file) throws IOException {
    byte[] bytes = new byte[n];
    if (in.readNBytes(bytes, 0, n) < n) {
      throw file.error("the file is cut off inside its .npy header.");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static IllegalArgumentException damaged(InputFile file) {
    return file.error("the .npy header is damaged.");
  }
}
