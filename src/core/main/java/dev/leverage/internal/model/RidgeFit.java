package dev.leverage.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * A fitted regression.
 *
 * @param hat the diagonal of the smoother, the intercept's part included, if it was asked for
 * @param residuals y_i - f(x_i) for each fitted point, if the diagonal was asked for
 * @param landmarks the points to whose span the function is restricted, or none
 */
@SuppressWarnings("ArrayRecordComponent") // passed along, never compared
public record RidgeFit(
    Predictor function, @Nullable HatDiagonal hat, double[] residuals, int[] landmarks) {}
