#include <shlobj.h>

#include "system/drag.hpp"

namespace descant {

// Returns after the drop. The shell makes the data object, as it does for a file dragged from Explorer.
std::unique_ptr<FileDrag> beginDrag(uintptr_t nativeWindow, const std::filesystem::path& file) {
    if (SUCCEEDED(OleInitialize(nullptr))) {
        IShellItem* item;
        if (SUCCEEDED(SHCreateItemFromParsingName(file.c_str(), nullptr, IID_PPV_ARGS(&item)))) {
            IDataObject* data;
            if (SUCCEEDED(item->BindToHandler(nullptr, BHID_DataObject, IID_PPV_ARGS(&data)))) {
                DWORD effect;
                SHDoDragDrop(reinterpret_cast<HWND>(nativeWindow), data, nullptr, DROPEFFECT_COPY, &effect);
                data->Release();
            }
            item->Release();
        }
        OleUninitialize();
    }
    return std::make_unique<FileDrag>();
}

}  // namespace descant
