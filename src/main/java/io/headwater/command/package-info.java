/** What the commands in {@code bin/} share: their arguments, their files and their errors. */
@NullMarked
package io.headwater.command;

import org.jspecify.annotations.NullMarked;
