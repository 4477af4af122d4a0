/** What MongoDB's offsets hold (split ids and resume tokens), and the positions that users paste. */
@NullMarked
package io.headwater.mongodb.position;

import org.jspecify.annotations.NullMarked;
