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
}
