/* Usage: screenshot OUT.png WIDTH HEIGHT COMMAND KEYS
 *        screenshot OUT.gif WIDTH HEIGHT COMMAND KEYS...
 * Runs the command on a pseudo-terminal, types the keys, and paints the screen. A GIF has a frame
 * for each group of keys. */
#include <ft2build.h>
#include <gif_lib.h>
#include <png.h>
#include <stdio.h>
#include FT_FREETYPE_H

#include "../support/console.h"
#include "gpuscope/base/array.h"
#include "gpuscope/base/memory.h"

enum { CELL_WIDTH = 10, CELL_HEIGHT = 20, BASELINE = 15, FONT_PIXELS = 16, MARGIN = 8 };

typedef struct {
    unsigned char red, green, blue;
} Colour;

typedef struct {
    int width, height;
    Colour *pixels;
    FT_Face faces[2];
} Picture;

static const unsigned char levels[] = {0, 95, 135, 175, 215, 255}; /* of the 216 colours */
static const Colour paper = {22, 22, 26};
static const Colour ink = {212, 212, 212};

static void blend(const Picture *picture, int x, int y, Colour colour, int opacity)
{
    if (x < -MARGIN || y < -MARGIN || x + MARGIN >= picture->width || y + MARGIN >= picture->height)
        return;
    Colour *pixel = &picture->pixels[(y + MARGIN) * picture->width + x + MARGIN];
    pixel->red = (unsigned char)((colour.red * opacity + pixel->red * (255 - opacity)) / 255);
    pixel->green = (unsigned char)((colour.green * opacity + pixel->green * (255 - opacity)) / 255);
    pixel->blue = (unsigned char)((colour.blue * opacity + pixel->blue * (255 - opacity)) / 255);
}

static void fill(const Picture *picture, int left, int top, int width, int height, Colour colour)
{
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            blend(picture, x, y, colour, 255);
}

/* Blocks and rules are drawn to the cell's edges, as terminals do. */
static void draw_character(const Picture *picture, int x, int y, uint32_t character, bool is_bold,
                           Colour colour)
{
    FT_Face face = picture->faces[is_bold];
    if (character >= L'▁' && character <= L'█') {
        int height = CELL_HEIGHT * (int)(character - L'▁' + 1) / 8;
        fill(picture, x, y + CELL_HEIGHT - height, CELL_WIDTH, height, colour);
    } else if (character > L'█' && character <= L'▏') {
        fill(picture, x, y, CELL_WIDTH * (int)(L'▏' - character + 1) / 8, CELL_HEIGHT, colour);
    } else if (character == L'─') {
        fill(picture, x, y + CELL_HEIGHT / 2, CELL_WIDTH, 1, colour);
    } else if (character > ' ' && FT_Load_Char(face, character, FT_LOAD_RENDER) == 0) {
        const FT_Bitmap *bitmap = &face->glyph->bitmap;
        for (int row = 0; row < (int)bitmap->rows; row++)
            for (int column = 0; column < (int)bitmap->width; column++)
                blend(picture, x + face->glyph->bitmap_left + column,
                      y + BASELINE - face->glyph->bitmap_top + row, colour,
                      bitmap->buffer[row * bitmap->pitch + column]);
    }
}

static Colour colour_of(const Console *console, VTermColor colour, Colour usual)
{
    if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour))
        return usual;
    int cube = colour.indexed.idx - 16;
    if (VTERM_COLOR_IS_INDEXED(&colour) && cube >= 0 && cube < 216)
        return (Colour){levels[cube / 36], levels[cube / 6 % 6], levels[cube % 6]};
    vterm_screen_convert_color_to_rgb(console->screen, &colour);
    return (Colour){colour.rgb.red, colour.rgb.green, colour.rgb.blue};
}

static void draw_screen(const Picture *picture, const Console *console)
{
    fill(picture, -MARGIN, -MARGIN, picture->width, picture->height, paper);
    for (int pass = 0; pass < 2 * console->height; pass++) {
        int y = pass % console->height;
        for (int x = 0; x < console->width; x++) {
            VTermScreenCell cell = console_cell(console, x, y);
            const Colour colours[] = {colour_of(console, cell.fg, ink),
                                      colour_of(console, cell.bg, paper)};
            if (pass < console->height)
                fill(picture, x * CELL_WIDTH, y * CELL_HEIGHT, CELL_WIDTH, CELL_HEIGHT,
                     colours[!cell.attrs.reverse]);
            else
                draw_character(picture, x * CELL_WIDTH, y * CELL_HEIGHT, cell.chars[0],
                               cell.attrs.bold, colours[cell.attrs.reverse]);
            if (cell.attrs.underline)
                fill(picture, x * CELL_WIDTH, y * CELL_HEIGHT + BASELINE + 2, CELL_WIDTH, 1,
                     colours[cell.attrs.reverse]);
        }
    }
}

static bool load_fonts(Picture *picture, FT_Library library)
{
    const char *directory = getenv("FONTS") ? getenv("FONTS") : "/usr/share/fonts/truetype/dejavu";
    for (int is_bold = 0; is_bold < 2; is_bold++) {
        Buffer path = {0};
        buffer_printf(&path, "%s/DejaVuSansMono%s.ttf", directory, is_bold ? "-Bold" : "");
        bool is_loaded = !FT_New_Face(library, path.bytes, 0, &picture->faces[is_bold]) &&
                         !FT_Set_Pixel_Sizes(picture->faces[is_bold], 0, FONT_PIXELS);
        if (!is_loaded)
            fprintf(stderr, "screenshot: cannot load %s; set FONTS\n", path.bytes);
        buffer_free(&path);
        if (!is_loaded)
            return false;
    }
    return true;
}

static bool write_png(const Picture *picture, const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)picture->width,
                       .height = (png_uint_32)picture->height,
                       .format = PNG_FORMAT_RGB};
    return png_image_write_to_file(&image, path, 0, picture->pixels, 0, NULL);
}

enum { PALETTE_SIZE = 256, CUBE_SIZE = 216 };

/* The terminal's colours, and the shades from the paper to the ink. */
static ColorMapObject *make_palette(void)
{
    ColorMapObject *palette = GifMakeMapObject(PALETTE_SIZE, NULL);
    for (int i = 0; i < CUBE_SIZE; i++)
        palette->Colors[i] = (GifColorType){levels[i / 36], levels[i / 6 % 6], levels[i % 6]};
    for (int i = 0, last = PALETTE_SIZE - CUBE_SIZE - 1; i <= last; i++)
        palette->Colors[CUBE_SIZE + i] =
            (GifColorType){(GifByteType)(paper.red + (ink.red - paper.red) * i / last),
                           (GifByteType)(paper.green + (ink.green - paper.green) * i / last),
                           (GifByteType)(paper.blue + (ink.blue - paper.blue) * i / last)};
    return palette;
}

static GifPixelType nearest(const ColorMapObject *palette, Colour colour)
{
    int best = 0;
    int least = INT32_MAX;
    for (int i = 0; i < PALETTE_SIZE; i++) {
        GifColorType own = palette->Colors[i];
        int distance =
            abs(own.Red - colour.red) + abs(own.Green - colour.green) + abs(own.Blue - colour.blue);
        best = distance < least ? i : best;
        least = MIN(least, distance);
    }
    return (GifPixelType)best;
}

static void add_frame(GifFileType *film, const Picture *picture)
{
    enum { CENTISECONDS = 300 };
    SavedImage *frame = GifMakeSavedImage(film, NULL);
    size_t count = (size_t)picture->width * (size_t)picture->height;
    frame->ImageDesc = (GifImageDesc){.Width = picture->width, .Height = picture->height};
    frame->RasterBits = memory_allocate(count, 1);
    for (size_t i = 0; i < count; i++)
        frame->RasterBits[i] = nearest(film->SColorMap, picture->pixels[i]);
    if (film->ImageCount == 1) { /* so that it loops */
        GifAddExtensionBlock(&frame->ExtensionBlockCount, &frame->ExtensionBlocks,
                             APPLICATION_EXT_FUNC_CODE, 11, (unsigned char *)"NETSCAPE2.0");
        GifAddExtensionBlock(&frame->ExtensionBlockCount, &frame->ExtensionBlocks,
                             CONTINUE_EXT_FUNC_CODE, 3, (unsigned char[]){1, 0, 0});
    }
    EGifGCBToSavedExtension(&(GraphicsControlBlock){.DelayTime = CENTISECONDS,
                                                    .TransparentColor = NO_TRANSPARENT_COLOR},
                            film, film->ImageCount - 1);
}

static bool write_gif(const Picture *picture, Console *console, const char *path, char **keys)
{
    GifFileType *film = EGifOpenFileName(path, false, NULL);
    if (!film)
        return false;
    film->SWidth = picture->width;
    film->SHeight = picture->height;
    film->SColorResolution = 8;
    film->SColorMap = make_palette();
    for (; *keys; keys++) {
        console_keys(console, *keys);
        draw_screen(picture, console);
        add_frame(film, picture);
    }
    return EGifSpew(film) == GIF_OK;
}

int main(int count, char **words)
{
    FT_Library library = NULL;
    Picture picture = {0};
    if (count < 6 || FT_Init_FreeType(&library) || !load_fonts(&picture, library))
        return 2;
    Console console;
    console_start(&console, (int)strtol(words[2], NULL, 10), (int)strtol(words[3], NULL, 10),
                  words[4]);
    bool is_done = console_expect(&console, "help");
    console_settle(&console);
    picture.width = console.width * CELL_WIDTH + 2 * MARGIN;
    picture.height = console.height * CELL_HEIGHT + 2 * MARGIN;
    picture.pixels = memory_zeroed((size_t)picture.width * (size_t)picture.height, sizeof(Colour));
    if (text_ends(text_of(words[1]), ".gif")) {
        is_done &= write_gif(&picture, &console, words[1], words + 5);
    } else {
        console_keys(&console, words[5]);
        draw_screen(&picture, &console);
        is_done &= write_png(&picture, words[1]);
    }
    free(picture.pixels);
    console_close(&console);
    FT_Done_FreeType(library);
    return !is_done;
}
