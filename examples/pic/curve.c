/* The curve visits a square's quarters in the order lower left, upper left, upper right, lower
 * right. */
#include "curve.h"

struct curve curve_of(int patches)
{
    int rows = 1;
    while (4 * rows * rows <= patches)
        rows *= 2;
    return (struct curve){.columns = patches / rows, .rows = rows};
}

/* The first and the last quarter are mirrored in a diagonal. Doing so twice changes nothing. */
static struct place mirror(struct place place, int quarter, int side)
{
    if (quarter == 0)
        return (struct place){place.row, place.column};
    if (quarter == 3)
        return (struct place){side - 1 - place.row, side - 1 - place.column};
    return place;
}

struct place curve_place(struct curve curve, int index)
{
    struct place place = {0, 0};
    for (int side = 1; side < curve.rows; side *= 2, index /= 4) {
        int quarter = index % 4;
        place = mirror(place, quarter, side);
        place.column += quarter >= 2 ? side : 0;
        place.row += quarter == 1 || quarter == 2 ? side : 0;
    }
    place.column += index * curve.rows;
    return place;
}

int curve_index(struct curve curve, struct place place)
{
    static const int quarters[2][2] = {{0, 1}, {3, 2}};
    int column = (place.column + curve.columns) % curve.columns;
    int index = column / curve.rows;
    place = (struct place){column % curve.rows, (place.row + curve.rows) % curve.rows};
    for (int side = curve.rows / 2; side > 0; side /= 2) {
        int quarter = quarters[place.column >= side][place.row >= side];
        index = 4 * index + quarter;
        place.column &= side - 1;
        place.row &= side - 1;
        place = mirror(place, quarter, side);
    }
    return index;
}
