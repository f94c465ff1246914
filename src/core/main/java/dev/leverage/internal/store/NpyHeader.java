package dev.leverage.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The start of a .npy file, as numpy.lib.format documents it.
 *
 * @param kind NumPy's letter for the type: f, i, u or b
 * @param size bytes to a number
 */
public record NpyHeader(
    ByteOrder order, char kind, int size, boolean fortran, int rows, int columns) {
  public static final String MAGIC = "\u0093NUMPY";
  private static final int MAX_LENGTH = 65_535;
  private static final String TYPES = "[<>|=]?(f[248]|[iu][1248]|b1)";

  /** Returns the header of an array of a type such as {@code <f8}, with one or two lengths. */
  public static byte[] of(String type, boolean fortran, int... shape) {
    String text =
        "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }"
            .formatted(
                type,
                fortran ? "True" : "False",
                shape[0] + (shape.length == 1 ? "," : ", " + shape[1]));
    // The data starts at a multiple of 64 bytes.
    text += " ".repeat(Math.floorMod(-(10 + text.length() + 1), 64)) + "\n";
    return (MAGIC + "\1\0" + (char) text.length() + "\0" + text).getBytes(ISO_8859_1);
  }

  /** Reads a header. {@code error} makes the refusal for a reason. */
  public static NpyHeader read(
      InputStream in,
      int mostRows,
      int mostColumns,
      Function<String, IllegalArgumentException> error)
      throws IOException {
    int version = bytes(in, 8, error).get(6);
    if (version < 1 || version > 3) {
      throw error.apply("version " + version + " of the .npy format is not supported.");
    }
    int length = version == 1 ? bytes(in, 2, error).getChar() : bytes(in, 4, error).getInt();
    if (length < 0 || length > MAX_LENGTH) {
      throw damaged(error);
    }
    String text =
        new String(bytes(in, length, error).array(), ISO_8859_1)
            .replace('"', '\'')
            .replace(" ", "");
    String type = text.contains("'descr':[") ? "records" : find("'descr':'(.*?)'", text, error);
    if (!type.matches(TYPES)) {
      throw error.apply(
          "the array's type is %s. Save plain floats or integers, as array.astype(float) gives."
              .formatted(SafeText.quote(type)));
    }
    boolean fortran = find("'fortran_order':(True|False)", text, error).equals("True");
    // Python 2 wrote long integers with an L.
    String tuple = find("'shape':\\(([\\d,]*)\\)", text.replace("L", ""), error);
    double[] shape =
        Stream.of(tuple.split(","))
            .filter(n -> !n.isEmpty())
            .mapToDouble(Double::parseDouble)
            .toArray();
    if (shape.length == 0 || shape.length > 2) {
      throw error.apply("the array has " + shape.length + " dimensions, but a table has 1 or 2.");
    }
    double columns = shape.length == 1 ? 1 : shape[1];
    if (shape[0] > mostRows || columns > mostColumns) {
      throw error.apply(
          "the array is %s by %s, past the limit of %s rows and %s columns."
              .formatted((long) shape[0], (long) columns, mostRows, mostColumns));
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
  private static String find(
      String pattern, String text, Function<String, IllegalArgumentException> error) {
    Matcher entry = Pattern.compile(pattern).matcher(text);
    if (!entry.find()) {
      throw damaged(error);
    }
    return entry.group(1);
  }

  private static ByteBuffer bytes(
      InputStream in, int n, Function<String, IllegalArgumentException> error) throws IOException {
    byte[] bytes = new byte[n];
    if (in.readNBytes(bytes, 0, n) < n) {
      throw error.apply("the file is cut off inside its .npy header.");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static IllegalArgumentException damaged(
      Function<String, IllegalArgumentException> error) {
    return error.apply("the .npy header is damaged.");
  }
}
