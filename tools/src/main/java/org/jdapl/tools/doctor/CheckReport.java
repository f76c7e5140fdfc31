package org.jdapl.tools.doctor;

import java.io.PrintWriter;
import org.jdapl.tools.cli.Text;

/** Prints and counts the doctor's findings as they are made. Every warning and every problem must come with a fix. */
final class CheckReport {
    private final PrintWriter out;
    private int warnings;
    private int problems;

    CheckReport(PrintWriter out) {
        this.out = out;
    }

    void ok(String subject, String text) {
        print("ok", subject + ": " + text);
    }

    void skipped(String subject, String text) {
        print("skipped", subject + ": " + text);
    }

    /** Reports something that may get in the way. */
    void warning(String subject, String text, String fix) {
        fault(false, subject, text, fix);
    }

    void problem(String subject, String text, String fix) {
        fault(true, subject, text, fix);
    }

    /** Reports a serious fault as a problem, and any other fault as a warning. */
    void fault(boolean serious, String subject, String text, String fix) {
        if (serious) {
            problems++;
        } else {
            warnings++;
        }
        print(serious ? "PROBLEM" : "warning", subject + ": " + text);
        print("", "fix: " + fix);
    }

    int problems() {
        return problems;
    }

    void printSummary() {
        out.println((problems == 0 ? "Healthy" : "Not healthy") + ": " + count(problems, "problem", "problems") + ", "
                + count(warnings, "warning", "warnings"));
    }

    static String count(int number, String one, String many) {
        return number + " " + (number == 1 ? one : many);
    }

    private void print(String level, String text) {
        Text.printLine(out, Text.format("%-8s %s", level, text));
        out.flush();
    }
}
