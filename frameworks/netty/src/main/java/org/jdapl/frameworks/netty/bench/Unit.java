package org.jdapl.frameworks.netty.bench;

import java.math.BigDecimal;
import java.math.MathContext;

/** What a row's figures are, and how they are judged. */
enum Unit {
    MICROSECONDS(" µs"),
    GIGABYTES_A_SECOND(" GB/s"),
    /** Of one CPU. It is judged by itself, and not as a ratio. */
    IDLE_PERCENT("%");

    private final String symbol;

    Unit(String symbol) {
        this.symbol = symbol;
    }

    String show(double figure) {
        return digits(figure) + symbol;
    }

    /** Returns the figure of a turn that is compared with the row's limit. */
    double score(Turn turn) {
        return this == IDLE_PERCENT ? turn.ours() : turn.ours() / turn.tcp();
    }

    String showScore(double score) {
        return this == IDLE_PERCENT ? show(score) : digits(score);
    }

    boolean moreIsBetter() {
        return this == GIGABYTES_A_SECOND;
    }

    private static String digits(double figure) {
        return BigDecimal.valueOf(figure).round(new MathContext(3)).toPlainString();
    }
}
