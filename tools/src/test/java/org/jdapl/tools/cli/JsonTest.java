package org.jdapl.tools.cli;

import static org.testng.Assert.assertEquals;

import java.util.List;
import org.testng.annotations.Test;

public class JsonTest {
    @Test
    public void membersKeepTheirOrderAndKind() {
        Json json = new Json()
                .put("z", 1.5)
                .put("a", List.of(true, new Json(), "1"))
                .put("none", null);
        assertEquals(json.toString(), "{\"z\": 1.5, \"a\": [true, {}, \"1\"], \"none\": null}");
    }

    @Test
    public void stringsAreEscaped() {
        assertEquals(new Json().put("\"", "\\\né").toString(), "{\"\\\"\": \"\\\\\\u000a\\u00e9\"}");
    }

    @Test
    public void everyCharacterOutsidePrintableAsciiIsEscapedByItsNumber() {
        StringBuilder text = new StringBuilder();
        StringBuilder expected = new StringBuilder("\"");
        for (int c = 0; c <= Character.MAX_VALUE; c++) {
            text.append((char) c);
            if (c < ' ' || c > '~') {
                expected.append(Text.format("\\u%04x", c));
            } else {
                expected.append(c == '"' || c == '\\' ? "\\" : "").append((char) c);
            }
        }
        expected.append('"');
        assertEquals(new Json().put(text.toString(), text).toString(), "{" + expected + ": " + expected + "}");
    }

    @Test
    public void emptyAndNestedListsHaveNoInnerBlanks() {
        assertEquals(new Json().put("a", List.of(List.of(), List.of(1L, 2))).toString(), "{\"a\": [[], [1, 2]]}");
    }
}
